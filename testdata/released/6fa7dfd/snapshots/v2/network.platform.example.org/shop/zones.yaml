# What one logic version answers for one XR. "verify --record" wrote it and will
# never change it: to accept a new answer, delete this file and record again.
answer:
  composite:
    resource:
      apiVersion: platform.example.org/v1
      kind: Network
  context:
    apiextensions.crossplane.io/environment:
      apiVersion: internal.crossplane.io/v1alpha1
      kind: Environment
  resources:
    subnet-a:
      resource:
        apiVersion: cloud.example.org/v1
        kind: Subnet
        metadata:
          name: zones-7cfe9e9602b7
          namespace: shop
        spec:
          disk: 20Gi
    subnet-b:
      resource:
        apiVersion: cloud.example.org/v1
        kind: Subnet
        metadata:
          name: zones-1e9ad5508be4
          namespace: shop
        spec:
          disk: 20Gi
  ttl: 1m0s
logicVersion: v2
snapshotFormat: 1
xr:
  apiVersion: platform.example.org/v1
  kind: Network
  name: zones
  namespace: shop
