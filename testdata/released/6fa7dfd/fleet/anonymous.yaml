# Templates that had no name when these resources were composed, and have just been given one.
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: store
spec:
  compositeTypeRef:
    apiVersion: platform.example.org/v1
    kind: Store
  mode: Pipeline
  pipeline:
  - functionRef:
      name: function-versioned
    input:
      apiVersion: versioned.fn.crossplane.io/v1beta1
      kind: Resources
      logicVersion: v1
      resources:
      - base:
          apiVersion: cloud.example.org/v1
          kind: Bucket
        name: files
        patches:
        - fromFieldPath: spec.size
          toFieldPath: spec.disk
          transforms:
          - string:
              fmt: '%dGi'
              type: Format
            type: string
      - base:
          apiVersion: cloud.example.org/v1
          kind: Table
        name: index
        patches:
        - fromFieldPath: spec.size
          toFieldPath: spec.disk
          transforms:
          - string:
              fmt: '%dGi'
              type: Format
            type: string
    step: step-1
---
apiVersion: platform.example.org/v1
kind: Store
metadata:
  name: media
  namespace: shop
  uid: 30be5559b61dff8f076bec8dbf5e5d8a
spec:
  crossplane:
    resourceRefs:
    - apiVersion: cloud.example.org/v1
      kind: Bucket
      name: media-5bda4ba6c172
    - apiVersion: cloud.example.org/v1
      kind: Table
      name: media-e7b136d59ebc
  size: 20
status:
  conditions:
  - lastTransitionTime: '2024-01-01T00:00:00Z'
    message: v1 is running, chosen by the input's logicVersion
    reason: Input
    status: 'True'
    type: LogicVersion
  - lastTransitionTime: '2024-01-01T00:00:00Z'
    reason: ReconcileSuccess
    status: 'True'
    type: Synced
  - lastTransitionTime: '2024-01-01T00:00:00Z'
    message: 'Unready resources: resource-0, resource-1'
    reason: Creating
    status: 'False'
    type: Ready
---
apiVersion: cloud.example.org/v1
kind: Bucket
metadata:
  annotations:
    crossplane.io/composition-resource-name: resource-0
    versioned.fn.crossplane.io/digest: 386759ffe66a9b0c134d94adc1dcc44f
    versioned.fn.crossplane.io/logic-version: v1
  generateName: media-
  labels:
    crossplane.io/composite: media
  name: media-5bda4ba6c172
  namespace: shop
  ownerReferences:
  - apiVersion: platform.example.org/v1
    blockOwnerDeletion: true
    controller: true
    kind: Store
    name: media
    uid: 30be5559b61dff8f076bec8dbf5e5d8a
spec:
  disk: '%!d(float64=20)Gi'
---
apiVersion: cloud.example.org/v1
kind: Table
metadata:
  annotations:
    crossplane.io/composition-resource-name: resource-1
    versioned.fn.crossplane.io/digest: ddb8809eee81548175a7e9642d00a9ba
    versioned.fn.crossplane.io/logic-version: v1
  generateName: media-
  labels:
    crossplane.io/composite: media
  name: media-e7b136d59ebc
  namespace: shop
  ownerReferences:
  - apiVersion: platform.example.org/v1
    blockOwnerDeletion: true
    controller: true
    kind: Store
    name: media
    uid: 30be5559b61dff8f076bec8dbf5e5d8a
spec:
  disk: '%!d(float64=20)Gi'
