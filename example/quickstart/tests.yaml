apiVersion: versioned.fn.crossplane.io/v1beta1
kind: CompositionTest
metadata: {name: the-xr-sets-the-size-but-not-the-region}
spec:
  compositionPath: composition.yaml
  xrPath: xr-orders.yaml
  extraResources:
  - apiVersion: apiextensions.crossplane.io/v1beta1
    kind: EnvironmentConfig
    metadata: {name: database-defaults}
    data: {instanceClass: db.t4g.micro, region: eu-central-1}
  assertResources:
  - apiVersion: sql.example.org/v1
    kind: Instance
    spec:
      forProvider: {class: db.r7g.xlarge, region: eu-central-1, storage: 200Gi, publiclyAccessible: false}
---
apiVersion: versioned.fn.crossplane.io/v1beta1
kind: CompositionTest
metadata: {name: the-xr-gets-the-address}
spec:
  compositionPath: composition.yaml
  xrPath: xr-wiki.yaml
  extraResources:
  - {apiVersion: apiextensions.crossplane.io/v1beta1, kind: EnvironmentConfig, metadata: {name: database-defaults}, data: {}}
  observedResources:
  - apiVersion: sql.example.org/v1
    kind: Instance
    metadata:
      name: wiki-instance
      annotations: {crossplane.io/composition-resource-name: instance}
    status:
      atProvider: {address: wiki.db.example.org}
  assertResources:
  - kind: Postgres
    status: {host: wiki.db.example.org}
