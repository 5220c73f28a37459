# What one logic version answers for one XR. "verify --record" wrote it and will
# never change it: to accept a new answer, delete this file and record again.
answer:
  composite:
    resource:
      apiVersion: platform.example.org/v1
      kind: Queue
  context:
    apiextensions.crossplane.io/environment:
      apiVersion: internal.crossplane.io/v1alpha1
      kind: Environment
  resources:
    main:
      resource:
        apiVersion: cloud.example.org/v1
        kind: Server
        metadata:
          name: blocked-4166819be22b
          namespace: shop
        spec:
          disk: 20Gi
  ttl: 1m0s
logicVersion: v2
snapshotFormat: 1
xr:
  apiVersion: platform.example.org/v1
  kind: Queue
  name: blocked
  namespace: shop
