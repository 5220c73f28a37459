# What one logic version answers for one XR. "verify --record" wrote it and will
# never change it: to accept a new answer, delete this file and record again.
fatal: 'step "step-1" is Fatal: invalid input: template "subnet", resources[0].forEach:
  forEach needs v2: set logicVersion: v2'
logicVersion: v1
snapshotFormat: 1
xr:
  apiVersion: platform.example.org/v1
  kind: Network
  name: zones
  namespace: shop
