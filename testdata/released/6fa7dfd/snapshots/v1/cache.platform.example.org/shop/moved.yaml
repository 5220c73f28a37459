# What one logic version answers for one XR. "verify --record" wrote it and will
# never change it: to accept a new answer, delete this file and record again.
answer:
  composite:
    resource:
      apiVersion: platform.example.org/v1
      kind: Cache
  context:
    apiextensions.crossplane.io/environment:
      apiVersion: internal.crossplane.io/v1alpha1
      kind: Environment
  resources:
    primary:
      resource:
        apiVersion: cloud.example.org/v1
        kind: Server
        metadata:
          name: moved-98ede7ce8862
          namespace: shop
        spec:
          disk: '%!d(float64=20)Gi'
    replica:
      resource:
        apiVersion: cloud.example.org/v1
        kind: Server
        metadata:
          name: moved-c5fd051dfb33
          namespace: shop
        spec:
          disk: '%!d(float64=20)Gi'
  ttl: 1m0s
logicVersion: v1
snapshotFormat: 1
xr:
  apiVersion: platform.example.org/v1
  kind: Cache
  name: moved
  namespace: shop
