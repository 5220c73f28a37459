# The items of a loop.
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: network
spec:
  compositeTypeRef:
    apiVersion: platform.example.org/v1
    kind: Network
  mode: Pipeline
  pipeline:
  - functionRef:
      name: function-versioned
    input:
      apiVersion: versioned.fn.crossplane.io/v1beta1
      kind: Resources
      logicVersion: v2
      resources:
      - base:
          apiVersion: cloud.example.org/v1
          kind: Subnet
        forEach:
          fromFieldPath: spec.zones
        name: subnet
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
kind: Network
metadata:
  name: zones
  namespace: shop
  uid: d88baef76f3ebc09b9344eca678954cc
spec:
  crossplane:
    resourceRefs:
    - apiVersion: cloud.example.org/v1
      kind: Subnet
      name: zones-1e9ad5508be4
    - apiVersion: cloud.example.org/v1
      kind: Subnet
      name: zones-7cfe9e9602b7
  size: 20
  zones:
  - a
  - b
status:
  conditions:
  - lastTransitionTime: '2024-01-01T00:00:00Z'
    message: v2 is running, chosen by the input's logicVersion
    reason: Input
    status: 'True'
    type: LogicVersion
  - lastTransitionTime: '2024-01-01T00:00:00Z'
    reason: ReconcileSuccess
    status: 'True'
    type: Synced
  - lastTransitionTime: '2024-01-01T00:00:00Z'
    message: 'Unready resources: subnet-a, subnet-b'
    reason: Creating
    status: 'False'
    type: Ready
---
apiVersion: cloud.example.org/v1
kind: Subnet
metadata:
  annotations:
    crossplane.io/composition-resource-name: subnet-a
    versioned.fn.crossplane.io/logic-version: v2
    versioned.fn.crossplane.io/loop: subnet
  generateName: zones-
  labels:
    crossplane.io/composite: zones
  name: zones-7cfe9e9602b7
  namespace: shop
  ownerReferences:
  - apiVersion: platform.example.org/v1
    blockOwnerDeletion: true
    controller: true
    kind: Network
    name: zones
    uid: d88baef76f3ebc09b9344eca678954cc
spec:
  disk: 20Gi
---
apiVersion: cloud.example.org/v1
kind: Subnet
metadata:
  annotations:
    crossplane.io/composition-resource-name: subnet-b
    versioned.fn.crossplane.io/logic-version: v2
    versioned.fn.crossplane.io/loop: subnet
  generateName: zones-
  labels:
    crossplane.io/composite: zones
  name: zones-1e9ad5508be4
  namespace: shop
  ownerReferences:
  - apiVersion: platform.example.org/v1
    blockOwnerDeletion: true
    controller: true
    kind: Network
    name: zones
    uid: d88baef76f3ebc09b9344eca678954cc
spec:
  disk: 20Gi
