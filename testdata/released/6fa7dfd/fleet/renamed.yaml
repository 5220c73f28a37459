# The template db was renamed to primary, and the entry in moved was then dropped.
# For the XR twice it was also renamed to main, and then the input with primary was restored.
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: database
spec:
  compositeTypeRef:
    apiVersion: platform.example.org/v1
    kind: Database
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
          kind: Server
        name: primary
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
kind: Database
metadata:
  name: once
  namespace: shop
  uid: 9749cb0a9b47f902d72ab1442302f0dc
spec:
  crossplane:
    resourceRefs:
    - apiVersion: cloud.example.org/v1
      kind: Server
      name: once-a3f5d854d839
  size: 20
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
    message: 'Unready resources: db'
    reason: Creating
    status: 'False'
    type: Ready
---
apiVersion: cloud.example.org/v1
kind: Server
metadata:
  annotations:
    crossplane.io/composition-resource-name: db
    versioned.fn.crossplane.io/logic-version: v2
    versioned.fn.crossplane.io/template: primary
  generateName: once-
  labels:
    crossplane.io/composite: once
  name: once-a3f5d854d839
  namespace: shop
  ownerReferences:
  - apiVersion: platform.example.org/v1
    blockOwnerDeletion: true
    controller: true
    kind: Database
    name: once
    uid: 9749cb0a9b47f902d72ab1442302f0dc
spec:
  disk: 20Gi
---
apiVersion: platform.example.org/v1
kind: Database
metadata:
  name: twice
  namespace: shop
  uid: d19d35ded1b235ff8ce0875efad0fa5b
spec:
  crossplane:
    resourceRefs:
    - apiVersion: cloud.example.org/v1
      kind: Server
      name: twice-5a11b625ae45
  size: 20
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
    message: 'Unready resources: db'
    reason: Creating
    status: 'False'
    type: Ready
---
apiVersion: cloud.example.org/v1
kind: Server
metadata:
  annotations:
    crossplane.io/composition-resource-name: db
    versioned.fn.crossplane.io/formerly: '["primary"]'
    versioned.fn.crossplane.io/logic-version: v2
    versioned.fn.crossplane.io/template: main
  generateName: twice-
  labels:
    crossplane.io/composite: twice
  name: twice-5a11b625ae45
  namespace: shop
  ownerReferences:
  - apiVersion: platform.example.org/v1
    blockOwnerDeletion: true
    controller: true
    kind: Database
    name: twice
    uid: d19d35ded1b235ff8ce0875efad0fa5b
spec:
  disk: 20Gi
