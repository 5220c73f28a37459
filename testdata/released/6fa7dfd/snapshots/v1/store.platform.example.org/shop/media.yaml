# What one logic version answers for one XR. "verify --record" wrote it and will
# never change it: to accept a new answer, delete this file and record again.
answer:
  composite:
    resource:
      apiVersion: platform.example.org/v1
      kind: Store
  context:
    apiextensions.crossplane.io/environment:
      apiVersion: internal.crossplane.io/v1alpha1
      kind: Environment
  resources:
    resource-0:
      resource:
        apiVersion: cloud.example.org/v1
        kind: Bucket
        metadata:
          name: media-5bda4ba6c172
          namespace: shop
        spec:
          disk: '%!d(float64=20)Gi'
    resource-1:
      resource:
        apiVersion: cloud.example.org/v1
        kind: Table
        metadata:
          name: media-e7b136d59ebc
          namespace: shop
        spec:
          disk: '%!d(float64=20)Gi'
  ttl: 1m0s
logicVersion: v1
snapshotFormat: 1
xr:
  apiVersion: platform.example.org/v1
  kind: Store
  name: media
  namespace: shop
