# What one logic version answers for one XR. "verify --record" wrote it and will
# never change it: to accept a new answer, delete this file and record again.
answer:
  composite:
    resource:
      apiVersion: platform.example.org/v1
      kind: Login
  context:
    apiextensions.crossplane.io/environment:
      apiVersion: internal.crossplane.io/v1alpha1
      kind: Environment
  resources:
    secret:
      ready: true
      resource:
        apiVersion: v1
        kind: Secret
        metadata:
          name: admin-25e05359e1ba
          namespace: shop
        stringData:
          password: (sensitive, digest 8f9c436d4bbf)
    settings:
      resource:
        apiVersion: cloud.example.org/v1
        kind: Settings
        metadata:
          name: admin-2b5fc460a83e
          namespace: shop
        spec:
          empty:
            list: []
            map: {}
            "null": null
          numbers:
          - 0
          - -1
          - 0.5
          - 1e+21
          - 9007199254740991
          words:
          - "yes"
          - "010"
          - "1:30"
          - |-
            two
            lines
          - é
          - ""
  ttl: 1m0s
logicVersion: v2
snapshotFormat: 1
xr:
  apiVersion: platform.example.org/v1
  kind: Login
  name: admin
  namespace: shop
