# A rollout whose move would delete a resource. One XR has just been annotated to allow that.
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: queue
spec:
  compositeTypeRef:
    apiVersion: platform.example.org/v1
    kind: Queue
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
        name: main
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
        inputs:
          v1:
            apiVersion: versioned.fn.crossplane.io/v1beta1
            kind: Resources
            resources:
            - base:
                apiVersion: cloud.example.org/v1
                kind: Server
              name: main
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
              name: spare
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
kind: Queue
metadata:
  name: blocked
  namespace: shop
  uid: f4c4f502fe2c46758f6d163ed9588709
spec:
  crossplane:
    resourceRefs:
    - apiVersion: cloud.example.org/v1
      kind: Server
      name: blocked-4166819be22b
    - apiVersion: cloud.example.org/v1
      kind: Server
      name: blocked-f8644cb75ce4
  size: 20
status:
  conditions:
  - lastTransitionTime: '2024-01-01T00:00:00Z'
    message: v1 is running; the move is blocked, as v2 would delete resource "spare"
    reason: Blocked
    status: 'False'
    type: LogicVersion
  - lastTransitionTime: '2024-01-01T00:00:00Z'
    reason: ReconcileSuccess
    status: 'True'
    type: Synced
  - lastTransitionTime: '2024-01-01T00:00:00Z'
    message: 'Unready resources: main, spare'
    reason: Creating
    status: 'False'
    type: Ready
---
apiVersion: cloud.example.org/v1
kind: Server
metadata:
  annotations:
    crossplane.io/composition-resource-name: main
    versioned.fn.crossplane.io/logic-version: v1
  generateName: blocked-
  labels:
    crossplane.io/composite: blocked
  name: blocked-4166819be22b
  namespace: shop
  ownerReferences:
  - apiVersion: platform.example.org/v1
    blockOwnerDeletion: true
    controller: true
    kind: Queue
    name: blocked
    uid: f4c4f502fe2c46758f6d163ed9588709
spec:
  disk: '%!d(float64=20)Gi'
---
apiVersion: cloud.example.org/v1
kind: Server
metadata:
  annotations:
    crossplane.io/composition-resource-name: spare
    versioned.fn.crossplane.io/logic-version: v1
  generateName: blocked-
  labels:
    crossplane.io/composite: blocked
  name: blocked-f8644cb75ce4
  namespace: shop
  ownerReferences:
  - apiVersion: platform.example.org/v1
    blockOwnerDeletion: true
    controller: true
    kind: Queue
    name: blocked
    uid: f4c4f502fe2c46758f6d163ed9588709
spec:
  disk: '%!d(float64=20)Gi'
---
apiVersion: platform.example.org/v1
kind: Queue
metadata:
  annotations:
    versioned.fn.crossplane.io/allow-deletions: spare
  name: allowed
  namespace: shop
  uid: 398f07555ce1e74b69e56e0494ca035f
spec:
  crossplane:
    resourceRefs:
    - apiVersion: cloud.example.org/v1
      kind: Server
      name: allowed-bc369a8dca1f
    - apiVersion: cloud.example.org/v1
      kind: Server
      name: allowed-d20bb58ddae9
  size: 20
status:
  conditions:
  - lastTransitionTime: '2024-01-01T00:00:00Z'
    message: v1 is running; the move is blocked, as v2 would delete resource "spare"
    reason: Blocked
    status: 'False'
    type: LogicVersion
  - lastTransitionTime: '2024-01-01T00:00:00Z'
    reason: ReconcileSuccess
    status: 'True'
    type: Synced
  - lastTransitionTime: '2024-01-01T00:00:00Z'
    message: 'Unready resources: main, spare'
    reason: Creating
    status: 'False'
    type: Ready
---
apiVersion: cloud.example.org/v1
kind: Server
metadata:
  annotations:
    crossplane.io/composition-resource-name: main
    versioned.fn.crossplane.io/logic-version: v1
  generateName: allowed-
  labels:
    crossplane.io/composite: allowed
  name: allowed-bc369a8dca1f
  namespace: shop
  ownerReferences:
  - apiVersion: platform.example.org/v1
    blockOwnerDeletion: true
    controller: true
    kind: Queue
    name: allowed
    uid: 398f07555ce1e74b69e56e0494ca035f
spec:
  disk: '%!d(float64=20)Gi'
---
apiVersion: cloud.example.org/v1
kind: Server
metadata:
  annotations:
    crossplane.io/composition-resource-name: spare
    versioned.fn.crossplane.io/logic-version: v1
  generateName: allowed-
  labels:
    crossplane.io/composite: allowed
  name: allowed-d20bb58ddae9
  namespace: shop
  ownerReferences:
  - apiVersion: platform.example.org/v1
    blockOwnerDeletion: true
    controller: true
    kind: Queue
    name: allowed
    uid: 398f07555ce1e74b69e56e0494ca035f
spec:
  disk: '%!d(float64=20)Gi'
