# Two steps with a record each. The second has a rollout, which is outside its window.
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: site
spec:
  compositeTypeRef:
    apiVersion: platform.example.org/v1
    kind: Site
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
          kind: Server
        name: app
        patches:
        - fromFieldPath: spec.size
          toFieldPath: spec.disk
          transforms:
          - string:
              fmt: '%dGi'
              type: Format
            type: string
    step: step-1
  - functionRef:
      name: function-versioned
    input:
      apiVersion: versioned.fn.crossplane.io/v1beta1
      kind: Resources
      logicVersion: v2
      recordName: network
      resources:
      - base:
          apiVersion: cloud.example.org/v1
          kind: Server
        name: router
        patches:
        - fromFieldPath: spec.size
          toFieldPath: spec.disk
          transforms:
          - string:
              fmt: '%dGi'
              type: Format
            type: string
      rollout:
        from: v1
        window:
          dayOfWeek: sunday
          duration: 2h
          timeOfDay: 02:00
    step: step-2
---
apiVersion: platform.example.org/v1
kind: Site
metadata:
  name: waiting
  namespace: shop
  uid: 4771bb66848b7f7b52789bea3a4583bb
spec:
  crossplane:
    resourceRefs:
    - apiVersion: cloud.example.org/v1
      kind: Server
      name: waiting-90b7d4094097
    - apiVersion: cloud.example.org/v1
      kind: Server
      name: waiting-a74bea2d2e9b
  size: 20
status:
  conditions:
  - lastTransitionTime: '2024-01-01T00:00:00Z'
    message: v1 is running; v2 awaits the window from 2027-01-17T02:00:00Z to 2027-01-17T04:00:00Z
    reason: AwaitingWindow
    status: 'False'
    type: LogicVersion
  - lastTransitionTime: '2024-01-01T00:00:00Z'
    reason: ReconcileSuccess
    status: 'True'
    type: Synced
  - lastTransitionTime: '2024-01-01T00:00:00Z'
    message: 'Unready resources: app, router'
    reason: Creating
    status: 'False'
    type: Ready
---
apiVersion: cloud.example.org/v1
kind: Server
metadata:
  annotations:
    crossplane.io/composition-resource-name: app
    versioned.fn.crossplane.io/logic-version: v1
    versioned.fn.crossplane.io/logic-version.network: v1
  generateName: waiting-
  labels:
    crossplane.io/composite: waiting
  name: waiting-a74bea2d2e9b
  namespace: shop
  ownerReferences:
  - apiVersion: platform.example.org/v1
    blockOwnerDeletion: true
    controller: true
    kind: Site
    name: waiting
    uid: 4771bb66848b7f7b52789bea3a4583bb
spec:
  disk: '%!d(float64=20)Gi'
---
apiVersion: cloud.example.org/v1
kind: Server
metadata:
  annotations:
    crossplane.io/composition-resource-name: router
    versioned.fn.crossplane.io/logic-version.network: v1
  generateName: waiting-
  labels:
    crossplane.io/composite: waiting
  name: waiting-90b7d4094097
  namespace: shop
  ownerReferences:
  - apiVersion: platform.example.org/v1
    blockOwnerDeletion: true
    controller: true
    kind: Site
    name: waiting
    uid: 4771bb66848b7f7b52789bea3a4583bb
spec:
  disk: '%!d(float64=20)Gi'
---
apiVersion: platform.example.org/v1
kind: Site
metadata:
  name: moved
  namespace: shop
  uid: ea2e39ea0b4a49e2cd6bd72dadb28199
spec:
  crossplane:
    resourceRefs:
    - apiVersion: cloud.example.org/v1
      kind: Server
      name: moved-34a48cf2e1c0
    - apiVersion: cloud.example.org/v1
      kind: Server
      name: moved-f949caf90f2a
  size: 20
status:
  conditions:
  - lastTransitionTime: '2024-01-01T00:00:00Z'
    message: v2 is running, the target of the rollout
    reason: RolledOut
    status: 'True'
    type: LogicVersion
  - lastTransitionTime: '2024-01-01T00:00:00Z'
    reason: ReconcileSuccess
    status: 'True'
    type: Synced
  - lastTransitionTime: '2024-01-01T00:00:00Z'
    message: 'Unready resources: app, router'
    reason: Creating
    status: 'False'
    type: Ready
---
apiVersion: cloud.example.org/v1
kind: Server
metadata:
  annotations:
    crossplane.io/composition-resource-name: app
    versioned.fn.crossplane.io/logic-version: v1
    versioned.fn.crossplane.io/logic-version.network: v2
  generateName: moved-
  labels:
    crossplane.io/composite: moved
  name: moved-f949caf90f2a
  namespace: shop
  ownerReferences:
  - apiVersion: platform.example.org/v1
    blockOwnerDeletion: true
    controller: true
    kind: Site
    name: moved
    uid: ea2e39ea0b4a49e2cd6bd72dadb28199
spec:
  disk: '%!d(float64=20)Gi'
---
apiVersion: cloud.example.org/v1
kind: Server
metadata:
  annotations:
    crossplane.io/composition-resource-name: router
    versioned.fn.crossplane.io/logic-version.network: v2
  generateName: moved-
  labels:
    crossplane.io/composite: moved
  name: moved-34a48cf2e1c0
  namespace: shop
  ownerReferences:
  - apiVersion: platform.example.org/v1
    blockOwnerDeletion: true
    controller: true
    kind: Site
    name: moved
    uid: ea2e39ea0b4a49e2cd6bd72dadb28199
spec:
  disk: 20Gi
