# A rollout from v1 to v2, outside its window. Only one resource of half-applied has taken the move.
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: cache
spec:
  compositeTypeRef:
    apiVersion: platform.example.org/v1
    kind: Cache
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
      - base:
          apiVersion: cloud.example.org/v1
          kind: Server
        name: replica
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
    step: step-1
---
apiVersion: platform.example.org/v1
kind: Cache
metadata:
  name: waiting
  namespace: shop
  uid: 4bf850508b28b53e5a1f2282d62c236f
spec:
  crossplane:
    resourceRefs:
    - apiVersion: cloud.example.org/v1
      kind: Server
      name: waiting-558ba5d6f49d
    - apiVersion: cloud.example.org/v1
      kind: Server
      name: waiting-8f1512d70a30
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
    message: 'Unready resources: primary, replica'
    reason: Creating
    status: 'False'
    type: Ready
---
apiVersion: cloud.example.org/v1
kind: Server
metadata:
  annotations:
    crossplane.io/composition-resource-name: primary
    versioned.fn.crossplane.io/logic-version: v1
  generateName: waiting-
  labels:
    crossplane.io/composite: waiting
  name: waiting-8f1512d70a30
  namespace: shop
  ownerReferences:
  - apiVersion: platform.example.org/v1
    blockOwnerDeletion: true
    controller: true
    kind: Cache
    name: waiting
    uid: 4bf850508b28b53e5a1f2282d62c236f
spec:
  disk: '%!d(float64=20)Gi'
---
apiVersion: cloud.example.org/v1
kind: Server
metadata:
  annotations:
    crossplane.io/composition-resource-name: replica
    versioned.fn.crossplane.io/logic-version: v1
  generateName: waiting-
  labels:
    crossplane.io/composite: waiting
  name: waiting-558ba5d6f49d
  namespace: shop
  ownerReferences:
  - apiVersion: platform.example.org/v1
    blockOwnerDeletion: true
    controller: true
    kind: Cache
    name: waiting
    uid: 4bf850508b28b53e5a1f2282d62c236f
spec:
  disk: '%!d(float64=20)Gi'
---
apiVersion: platform.example.org/v1
kind: Cache
metadata:
  name: moved
  namespace: shop
  uid: d60f938d67ddda9f4b963746908d5c9e
spec:
  crossplane:
    resourceRefs:
    - apiVersion: cloud.example.org/v1
      kind: Server
      name: moved-98ede7ce8862
    - apiVersion: cloud.example.org/v1
      kind: Server
      name: moved-c5fd051dfb33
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
    message: 'Unready resources: primary, replica'
    reason: Creating
    status: 'False'
    type: Ready
---
apiVersion: cloud.example.org/v1
kind: Server
metadata:
  annotations:
    crossplane.io/composition-resource-name: primary
    versioned.fn.crossplane.io/logic-version: v2
  generateName: moved-
  labels:
    crossplane.io/composite: moved
  name: moved-98ede7ce8862
  namespace: shop
  ownerReferences:
  - apiVersion: platform.example.org/v1
    blockOwnerDeletion: true
    controller: true
    kind: Cache
    name: moved
    uid: d60f938d67ddda9f4b963746908d5c9e
spec:
  disk: 20Gi
---
apiVersion: cloud.example.org/v1
kind: Server
metadata:
  annotations:
    crossplane.io/composition-resource-name: replica
    versioned.fn.crossplane.io/logic-version: v2
  generateName: moved-
  labels:
    crossplane.io/composite: moved
  name: moved-c5fd051dfb33
  namespace: shop
  ownerReferences:
  - apiVersion: platform.example.org/v1
    blockOwnerDeletion: true
    controller: true
    kind: Cache
    name: moved
    uid: d60f938d67ddda9f4b963746908d5c9e
spec:
  disk: 20Gi
---
apiVersion: platform.example.org/v1
kind: Cache
metadata:
  name: half-applied
  namespace: shop
  uid: 9768197ba3b2757b945fa1d5ead39e1a
spec:
  crossplane:
    resourceRefs:
    - apiVersion: cloud.example.org/v1
      kind: Server
      name: half-applied-459df6a90745
    - apiVersion: cloud.example.org/v1
      kind: Server
      name: half-applied-86139c7926f1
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
    message: 'Unready resources: primary, replica'
    reason: Creating
    status: 'False'
    type: Ready
---
apiVersion: cloud.example.org/v1
kind: Server
metadata:
  annotations:
    crossplane.io/composition-resource-name: primary
    versioned.fn.crossplane.io/logic-version: v2
  generateName: half-applied-
  labels:
    crossplane.io/composite: half-applied
  name: half-applied-459df6a90745
  namespace: shop
  ownerReferences:
  - apiVersion: platform.example.org/v1
    blockOwnerDeletion: true
    controller: true
    kind: Cache
    name: half-applied
    uid: 9768197ba3b2757b945fa1d5ead39e1a
spec:
  disk: 20Gi
---
apiVersion: cloud.example.org/v1
kind: Server
metadata:
  annotations:
    crossplane.io/composition-resource-name: replica
    versioned.fn.crossplane.io/logic-version: v1
  generateName: half-applied-
  labels:
    crossplane.io/composite: half-applied
  name: half-applied-86139c7926f1
  namespace: shop
  ownerReferences:
  - apiVersion: platform.example.org/v1
    blockOwnerDeletion: true
    controller: true
    kind: Cache
    name: half-applied
    uid: 9768197ba3b2757b945fa1d5ead39e1a
spec:
  disk: '%!d(float64=20)Gi'
---
apiVersion: platform.example.org/v1
kind: Cache
metadata:
  annotations:
    versioned.fn.crossplane.io/pin: v2
  name: pinned-ahead
  namespace: shop
  uid: 9aeedf8ff1b73e6d3b1fb2ad41a690d6
spec:
  crossplane:
    resourceRefs:
    - apiVersion: cloud.example.org/v1
      kind: Server
      name: pinned-ahead-8b884999a8f2
    - apiVersion: cloud.example.org/v1
      kind: Server
      name: pinned-ahead-c4e5b949b07b
  size: 20
status:
  conditions:
  - lastTransitionTime: '2024-01-01T00:00:00Z'
    message: v2 is running, pinned by the annotation versioned.fn.crossplane.io/pin
    reason: Pinned
    status: 'True'
    type: LogicVersion
  - lastTransitionTime: '2024-01-01T00:00:00Z'
    reason: ReconcileSuccess
    status: 'True'
    type: Synced
  - lastTransitionTime: '2024-01-01T00:00:00Z'
    message: 'Unready resources: primary, replica'
    reason: Creating
    status: 'False'
    type: Ready
---
apiVersion: cloud.example.org/v1
kind: Server
metadata:
  annotations:
    crossplane.io/composition-resource-name: primary
    versioned.fn.crossplane.io/logic-version: v2
  generateName: pinned-ahead-
  labels:
    crossplane.io/composite: pinned-ahead
  name: pinned-ahead-c4e5b949b07b
  namespace: shop
  ownerReferences:
  - apiVersion: platform.example.org/v1
    blockOwnerDeletion: true
    controller: true
    kind: Cache
    name: pinned-ahead
    uid: 9aeedf8ff1b73e6d3b1fb2ad41a690d6
spec:
  disk: 20Gi
---
apiVersion: cloud.example.org/v1
kind: Server
metadata:
  annotations:
    crossplane.io/composition-resource-name: replica
    versioned.fn.crossplane.io/logic-version: v2
  generateName: pinned-ahead-
  labels:
    crossplane.io/composite: pinned-ahead
  name: pinned-ahead-8b884999a8f2
  namespace: shop
  ownerReferences:
  - apiVersion: platform.example.org/v1
    blockOwnerDeletion: true
    controller: true
    kind: Cache
    name: pinned-ahead
    uid: 9aeedf8ff1b73e6d3b1fb2ad41a690d6
spec:
  disk: 20Gi
---
apiVersion: platform.example.org/v1
kind: Cache
metadata:
  annotations:
    versioned.fn.crossplane.io/pin: v1
  name: pinned-back
  namespace: shop
  uid: a7e5a84f0a2fa9cec5f334757dd8684e
spec:
  crossplane:
    resourceRefs:
    - apiVersion: cloud.example.org/v1
      kind: Server
      name: pinned-back-d8207eae756b
    - apiVersion: cloud.example.org/v1
      kind: Server
      name: pinned-back-f9d12699b9a4
  size: 20
status:
  conditions:
  - lastTransitionTime: '2024-01-01T00:00:00Z'
    message: v1 is running, pinned by the annotation versioned.fn.crossplane.io/pin
    reason: Pinned
    status: 'True'
    type: LogicVersion
  - lastTransitionTime: '2024-01-01T00:00:00Z'
    reason: ReconcileSuccess
    status: 'True'
    type: Synced
  - lastTransitionTime: '2024-01-01T00:00:00Z'
    message: 'Unready resources: primary, replica'
    reason: Creating
    status: 'False'
    type: Ready
---
apiVersion: cloud.example.org/v1
kind: Server
metadata:
  annotations:
    crossplane.io/composition-resource-name: primary
    versioned.fn.crossplane.io/logic-version: v1
  generateName: pinned-back-
  labels:
    crossplane.io/composite: pinned-back
  name: pinned-back-d8207eae756b
  namespace: shop
  ownerReferences:
  - apiVersion: platform.example.org/v1
    blockOwnerDeletion: true
    controller: true
    kind: Cache
    name: pinned-back
    uid: a7e5a84f0a2fa9cec5f334757dd8684e
spec:
  disk: '%!d(float64=20)Gi'
---
apiVersion: cloud.example.org/v1
kind: Server
metadata:
  annotations:
    crossplane.io/composition-resource-name: replica
    versioned.fn.crossplane.io/logic-version: v1
  generateName: pinned-back-
  labels:
    crossplane.io/composite: pinned-back
  name: pinned-back-f9d12699b9a4
  namespace: shop
  ownerReferences:
  - apiVersion: platform.example.org/v1
    blockOwnerDeletion: true
    controller: true
    kind: Cache
    name: pinned-back
    uid: a7e5a84f0a2fa9cec5f334757dd8684e
spec:
  disk: '%!d(float64=20)Gi'
