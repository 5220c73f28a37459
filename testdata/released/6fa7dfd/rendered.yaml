---
apiVersion: platform.example.org/v1
kind: Login
metadata:
  name: admin
  namespace: shop
spec:
  crossplane:
    resourceRefs:
    - apiVersion: cloud.example.org/v1
      kind: Settings
      name: admin-2b5fc460a83e
    - apiVersion: v1
      kind: Secret
      name: admin-25e05359e1ba
status:
  conditions:
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    message: v2 is running, chosen by the input's logicVersion
    reason: Input
    status: "True"
    type: LogicVersion
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: ReconcileSuccess
    status: "True"
    type: Synced
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    message: 'Unready resources: settings'
    reason: Creating
    status: "False"
    type: Ready
---
apiVersion: v1
kind: Secret
metadata:
  annotations:
    crossplane.io/composition-resource-name: secret
    versioned.fn.crossplane.io/logic-version: v2
  generateName: admin-
  labels:
    crossplane.io/composite: admin
  name: admin-25e05359e1ba
  namespace: shop
  ownerReferences:
  - apiVersion: platform.example.org/v1
    blockOwnerDeletion: true
    controller: true
    kind: Login
    name: admin
    uid: 27a3c621ea75b41f83654c0e12528938
stringData:
  password: not-a-real-password
---
apiVersion: cloud.example.org/v1
kind: Settings
metadata:
  annotations:
    crossplane.io/composition-resource-name: settings
    versioned.fn.crossplane.io/logic-version: v2
  generateName: admin-
  labels:
    crossplane.io/composite: admin
  name: admin-2b5fc460a83e
  namespace: shop
  ownerReferences:
  - apiVersion: platform.example.org/v1
    blockOwnerDeletion: true
    controller: true
    kind: Login
    name: admin
    uid: 27a3c621ea75b41f83654c0e12528938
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
---
apiVersion: platform.example.org/v1
kind: Cache
metadata:
  name: half-applied
  namespace: shop
spec:
  crossplane:
    resourceRefs:
    - apiVersion: cloud.example.org/v1
      kind: Server
      name: half-applied-459df6a90745
    - apiVersion: cloud.example.org/v1
      kind: Server
      name: half-applied-86139c7926f1
status:
  conditions:
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    message: v2 is running, the target of the rollout
    reason: RolledOut
    status: "True"
    type: LogicVersion
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: ReconcileSuccess
    status: "True"
    type: Synced
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    message: 'Unready resources: primary, replica'
    reason: Creating
    status: "False"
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
    versioned.fn.crossplane.io/logic-version: v2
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
  disk: 20Gi
---
apiVersion: platform.example.org/v1
kind: Store
metadata:
  name: media
  namespace: shop
spec:
  crossplane:
    resourceRefs:
    - apiVersion: cloud.example.org/v1
      kind: Bucket
      name: media-5bda4ba6c172
    - apiVersion: cloud.example.org/v1
      kind: Table
      name: media-e7b136d59ebc
status:
  conditions:
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    message: v1 is running, chosen by the input's logicVersion
    reason: Input
    status: "True"
    type: LogicVersion
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: ReconcileSuccess
    status: "True"
    type: Synced
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    message: 'Unready resources: resource-0, resource-1'
    reason: Creating
    status: "False"
    type: Ready
---
apiVersion: cloud.example.org/v1
kind: Bucket
metadata:
  annotations:
    crossplane.io/composition-resource-name: resource-0
    versioned.fn.crossplane.io/logic-version: v1
    versioned.fn.crossplane.io/template: files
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
    versioned.fn.crossplane.io/logic-version: v1
    versioned.fn.crossplane.io/template: index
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
---
apiVersion: platform.example.org/v1
kind: Cache
metadata:
  name: moved
  namespace: shop
spec:
  crossplane:
    resourceRefs:
    - apiVersion: cloud.example.org/v1
      kind: Server
      name: moved-98ede7ce8862
    - apiVersion: cloud.example.org/v1
      kind: Server
      name: moved-c5fd051dfb33
status:
  conditions:
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    message: v2 is running, the target of the rollout
    reason: RolledOut
    status: "True"
    type: LogicVersion
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: ReconcileSuccess
    status: "True"
    type: Synced
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    message: 'Unready resources: primary, replica'
    reason: Creating
    status: "False"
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
kind: Site
metadata:
  name: moved
  namespace: shop
spec:
  crossplane:
    resourceRefs:
    - apiVersion: cloud.example.org/v1
      kind: Server
      name: moved-34a48cf2e1c0
    - apiVersion: cloud.example.org/v1
      kind: Server
      name: moved-f949caf90f2a
status:
  conditions:
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    message: v2 is running, the target of the rollout
    reason: RolledOut
    status: "True"
    type: LogicVersion
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: ReconcileSuccess
    status: "True"
    type: Synced
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    message: 'Unready resources: app, router'
    reason: Creating
    status: "False"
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
---
apiVersion: platform.example.org/v1
kind: Database
metadata:
  name: once
  namespace: shop
spec:
  crossplane:
    resourceRefs:
    - apiVersion: cloud.example.org/v1
      kind: Server
      name: once-a3f5d854d839
status:
  conditions:
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    message: v2 is running, chosen by the input's logicVersion
    reason: Input
    status: "True"
    type: LogicVersion
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: ReconcileSuccess
    status: "True"
    type: Synced
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    message: 'Unready resources: db'
    reason: Creating
    status: "False"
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
kind: Cache
metadata:
  name: pinned-ahead
  namespace: shop
spec:
  crossplane:
    resourceRefs:
    - apiVersion: cloud.example.org/v1
      kind: Server
      name: pinned-ahead-8b884999a8f2
    - apiVersion: cloud.example.org/v1
      kind: Server
      name: pinned-ahead-c4e5b949b07b
status:
  conditions:
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    message: v2 is running, pinned by the annotation versioned.fn.crossplane.io/pin
    reason: Pinned
    status: "True"
    type: LogicVersion
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: ReconcileSuccess
    status: "True"
    type: Synced
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    message: 'Unready resources: primary, replica'
    reason: Creating
    status: "False"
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
  name: pinned-back
  namespace: shop
spec:
  crossplane:
    resourceRefs:
    - apiVersion: cloud.example.org/v1
      kind: Server
      name: pinned-back-d8207eae756b
    - apiVersion: cloud.example.org/v1
      kind: Server
      name: pinned-back-f9d12699b9a4
status:
  conditions:
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    message: v1 is running, pinned by the annotation versioned.fn.crossplane.io/pin
    reason: Pinned
    status: "True"
    type: LogicVersion
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: ReconcileSuccess
    status: "True"
    type: Synced
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    message: 'Unready resources: primary, replica'
    reason: Creating
    status: "False"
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
---
apiVersion: platform.example.org/v1
kind: Database
metadata:
  name: twice
  namespace: shop
spec:
  crossplane:
    resourceRefs:
    - apiVersion: cloud.example.org/v1
      kind: Server
      name: twice-5a11b625ae45
status:
  conditions:
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    message: v2 is running, chosen by the input's logicVersion
    reason: Input
    status: "True"
    type: LogicVersion
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: ReconcileSuccess
    status: "True"
    type: Synced
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    message: 'Unready resources: db'
    reason: Creating
    status: "False"
    type: Ready
---
apiVersion: cloud.example.org/v1
kind: Server
metadata:
  annotations:
    crossplane.io/composition-resource-name: db
    versioned.fn.crossplane.io/formerly: '["main"]'
    versioned.fn.crossplane.io/logic-version: v2
    versioned.fn.crossplane.io/template: primary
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
---
apiVersion: platform.example.org/v1
kind: Cache
metadata:
  name: waiting
  namespace: shop
spec:
  crossplane:
    resourceRefs:
    - apiVersion: cloud.example.org/v1
      kind: Server
      name: waiting-558ba5d6f49d
    - apiVersion: cloud.example.org/v1
      kind: Server
      name: waiting-8f1512d70a30
status:
  conditions:
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    message: v1 is running; v2 awaits the window from 2027-01-17T02:00:00Z to 2027-01-17T04:00:00Z
    reason: AwaitingWindow
    status: "False"
    type: LogicVersion
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: ReconcileSuccess
    status: "True"
    type: Synced
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    message: 'Unready resources: primary, replica'
    reason: Creating
    status: "False"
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
kind: Site
metadata:
  name: waiting
  namespace: shop
spec:
  crossplane:
    resourceRefs:
    - apiVersion: cloud.example.org/v1
      kind: Server
      name: waiting-90b7d4094097
    - apiVersion: cloud.example.org/v1
      kind: Server
      name: waiting-a74bea2d2e9b
status:
  conditions:
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    message: v1 is running; v2 awaits the window from 2027-01-17T02:00:00Z to 2027-01-17T04:00:00Z
    reason: AwaitingWindow
    status: "False"
    type: LogicVersion
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: ReconcileSuccess
    status: "True"
    type: Synced
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    message: 'Unready resources: app, router'
    reason: Creating
    status: "False"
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
kind: Network
metadata:
  name: zones
  namespace: shop
spec:
  crossplane:
    resourceRefs:
    - apiVersion: cloud.example.org/v1
      kind: Subnet
      name: zones-1e9ad5508be4
    - apiVersion: cloud.example.org/v1
      kind: Subnet
      name: zones-7cfe9e9602b7
status:
  conditions:
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    message: v2 is running, chosen by the input's logicVersion
    reason: Input
    status: "True"
    type: LogicVersion
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: ReconcileSuccess
    status: "True"
    type: Synced
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    message: 'Unready resources: subnet-a, subnet-b'
    reason: Creating
    status: "False"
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
