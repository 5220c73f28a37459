# What one logic version answers for one XR. "verify --record" wrote it and will
# never change it: to accept a new answer, delete this file and record again.
answer:
  composite:
    resource:
      apiVersion: platform.example.org/v1
      kind: Site
  context:
    apiextensions.crossplane.io/environment:
      apiVersion: internal.crossplane.io/v1alpha1
      kind: Environment
  resources:
    app:
      resource:
        apiVersion: cloud.example.org/v1
        kind: Server
        metadata:
          name: waiting-a74bea2d2e9b
          namespace: shop
        spec:
          disk: '%!d(float64=20)Gi'
    router:
      resource:
        apiVersion: cloud.example.org/v1
        kind: Server
        metadata:
          name: waiting-90b7d4094097
          namespace: shop
        spec:
          disk: '%!d(float64=20)Gi'
  ttl: 1m0s
logicVersion: v1
snapshotFormat: 1
xr:
  apiVersion: platform.example.org/v1
  kind: Site
  name: waiting
  namespace: shop
