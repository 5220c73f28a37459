# A cluster ten hours after a bad edit, as kubectl prints it, less the fields that no command reads.
apiVersion: v1
kind: List
items:
- apiVersion: apiextensions.crossplane.io/v2
  kind: CompositeResourceDefinition
  metadata:
    name: databases.platform.example.org
  spec:
    group: platform.example.org
    names: {kind: Database, plural: databases}
    scope: Namespaced
    versions:
    - {name: v1, served: true, referenceable: true}
- apiVersion: apiextensions.crossplane.io/v1
  kind: CompositionRevision
  metadata:
    creationTimestamp: "2026-11-16T16:00:00Z"
    labels:
      crossplane.io/composition-name: database
    name: database-377f81f7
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
        logicVersion: v4
        resources:
        - base:
            apiVersion: sql.example.org/v1
            kind: Instance
            spec:
              forProvider:
                engineVersion: "17"
          name: instance
        rollout:
          waves:
          - include:
              selector:
                matchLabels:
                  stage: dev
            name: canary
            skipWindow: true
          - after:
              healthyFor: 24h
              wave: canary
            name: rest
          window:
            duration: 2h
            fromFieldPaths:
            - spec.maintenance
            timeOfDay: "02:00"
      step: compose
    revision: 2
- apiVersion: apiextensions.crossplane.io/v1
  kind: CompositionRevision
  metadata:
    creationTimestamp: "2026-11-02T09:00:00Z"
    labels:
      crossplane.io/composition-name: database
    name: database-ad074f58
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
        logicVersion: v4
        resources:
        - base:
            apiVersion: sql.example.org/v1
            kind: Instance
            spec:
              forProvider:
                engineVersion: "16"
          name: instance
        rollout:
          waves:
          - include:
              selector:
                matchLabels:
                  stage: dev
            name: canary
            skipWindow: true
          - after:
              healthyFor: 24h
              wave: canary
            name: rest
          window:
            duration: 2h
            fromFieldPaths:
            - spec.maintenance
            timeOfDay: "02:00"
      step: compose
    revision: 1
- apiVersion: platform.example.org/v1
  kind: Database
  metadata:
    labels:
      stage: dev
    name: orders
    namespace: dev
  spec:
    crossplane:
      compositionRef:
        name: database
      compositionRevisionRef:
        name: database-377f81f7
      resourceRefs:
      - apiVersion: sql.example.org/v1
        kind: Instance
        name: orders-instance
  status:
    conditions:
    - lastTransitionTime: "2026-11-16T16:00:00Z"
      message: v4 is running as edition v4@c70424959270, the target of the rollout
      reason: RolledOut
      status: "True"
      type: LogicVersion
    - lastTransitionTime: "2026-11-02T09:00:02Z"
      reason: Available
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-11-16T16:00:02Z"
      message: v4@c70424959270 is healthy
      reason: Healthy
      status: "True"
      type: RolloutHealthy
    - lastTransitionTime: "2026-11-16T16:00:02Z"
      message: '{"edition":"v4@c70424959270","revision":"database-377f81f7","since":"2026-11-16T16:00:00Z","healthy":true,"xr":"Database/dev/orders","composition":"database","format":2,"moves":1,"rollout":true,"leftHealthy":true,"earlier":[{"edition":"v4@019518024e65","revision":"database-ad074f58","healthy":true}]}'
      reason: Recorded
      status: "True"
      type: RolloutRecord
    - lastTransitionTime: "2026-11-02T09:00:00Z"
      reason: ReconcileSuccess
      status: "True"
      type: Synced
- apiVersion: platform.example.org/v1
  kind: Database
  metadata:
    labels:
      stage: dev
    name: search
    namespace: dev
  spec:
    crossplane:
      compositionRef:
        name: database
      compositionRevisionRef:
        name: database-377f81f7
      resourceRefs:
      - apiVersion: sql.example.org/v1
        kind: Instance
        name: search-instance
  status:
    conditions:
    - lastTransitionTime: "2026-11-16T16:00:00Z"
      message: v4 is running as edition v4@c70424959270, the target of the rollout
      reason: RolledOut
      status: "True"
      type: LogicVersion
    - lastTransitionTime: "2026-11-02T09:00:02Z"
      reason: Available
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-11-16T16:00:02Z"
      message: 'v4@c70424959270 is unhealthy: resource "instance" (Instance) has Synced False'
      reason: Unhealthy
      status: "False"
      type: RolloutHealthy
    - lastTransitionTime: "2026-11-16T16:00:02Z"
      message: '{"edition":"v4@c70424959270","revision":"database-377f81f7","since":"2026-11-16T16:00:00Z","regressedAt":"2026-11-16T16:00:02Z","xr":"Database/dev/search","composition":"database","format":2,"moves":1,"rollout":true,"leftHealthy":true,"earlier":[{"edition":"v4@019518024e65","revision":"database-ad074f58","healthy":true}]}'
      reason: Recorded
      status: "True"
      type: RolloutRecord
    - lastTransitionTime: "2026-11-02T09:00:00Z"
      reason: ReconcileSuccess
      status: "True"
      type: Synced
- apiVersion: platform.example.org/v1
  kind: Database
  metadata:
    labels:
      stage: prod
    name: ledger
    namespace: prod
  spec:
    crossplane:
      compositionRef:
        name: database
      compositionRevisionRef:
        name: database-377f81f7
      resourceRefs:
      - apiVersion: sql.example.org/v1
        kind: Instance
        name: ledger-instance
    maintenance:
      dayOfWeek: thursday
      timeOfDay: "22:00"
  status:
    conditions:
    - lastTransitionTime: "2026-11-16T16:00:00Z"
      message: v4 is running as edition v4@019518024e65; v4@c70424959270 awaits the
        window from 2026-11-19T22:00:00Z to 2026-11-20T00:00:00Z
      reason: AwaitingWindow
      status: "False"
      type: LogicVersion
    - lastTransitionTime: "2026-11-02T09:00:02Z"
      reason: Available
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-11-02T09:00:04Z"
      message: v4@019518024e65 is healthy
      reason: Healthy
      status: "True"
      type: RolloutHealthy
    - lastTransitionTime: "2026-11-02T09:00:04Z"
      message: '{"edition":"v4@019518024e65","revision":"database-ad074f58","since":"2026-11-02T09:00:04Z","healthy":true,"xr":"Database/prod/ledger","composition":"database","format":2,"rollout":true}'
      reason: Recorded
      status: "True"
      type: RolloutRecord
    - lastTransitionTime: "2026-11-02T09:00:00Z"
      reason: ReconcileSuccess
      status: "True"
      type: Synced
- apiVersion: platform.example.org/v1
  kind: Database
  metadata:
    labels:
      stage: prod
    name: orders
    namespace: prod
  spec:
    crossplane:
      compositionRef:
        name: database
      compositionRevisionRef:
        name: database-377f81f7
      resourceRefs:
      - apiVersion: sql.example.org/v1
        kind: Instance
        name: orders-instance
  status:
    conditions:
    - lastTransitionTime: "2026-11-17T02:00:00Z"
      message: v4 is running as edition v4@019518024e65; v4@c70424959270 awaits wave
        "canary", where 1 of 2 XRs are healthy on it and 2 must be
      reason: AwaitingHealth
      status: "False"
      type: LogicVersion
    - lastTransitionTime: "2026-11-02T09:00:02Z"
      reason: Available
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-11-02T09:00:04Z"
      message: v4@019518024e65 is healthy
      reason: Healthy
      status: "True"
      type: RolloutHealthy
    - lastTransitionTime: "2026-11-02T09:00:04Z"
      message: '{"edition":"v4@019518024e65","revision":"database-ad074f58","since":"2026-11-02T09:00:04Z","healthy":true,"xr":"Database/prod/orders","composition":"database","format":2,"rollout":true}'
      reason: Recorded
      status: "True"
      type: RolloutRecord
    - lastTransitionTime: "2026-11-02T09:00:00Z"
      reason: ReconcileSuccess
      status: "True"
      type: Synced
- apiVersion: sql.example.org/v1
  kind: Instance
  metadata:
    annotations:
      crossplane.io/composition-resource-name: instance
      versioned.fn.crossplane.io/edition: '{"edition":"v4@c70424959270","revision":"database-377f81f7","since":"2026-11-16T16:00:00Z","healthy":true,"xr":"Database/dev/orders","composition":"database","format":2,"moves":1,"rollout":true,"leftHealthy":true,"earlier":[{"edition":"v4@019518024e65","revision":"database-ad074f58","healthy":true}]}'
    name: orders-instance
    namespace: dev
  spec:
    forProvider:
      engineVersion: "17"
  status:
    conditions:
    - status: "True"
      type: Ready
    - status: "True"
      type: Synced
- apiVersion: sql.example.org/v1
  kind: Instance
  metadata:
    annotations:
      crossplane.io/composition-resource-name: instance
      versioned.fn.crossplane.io/edition: '{"edition":"v4@c70424959270","revision":"database-377f81f7","since":"2026-11-16T16:00:00Z","regressedAt":"2026-11-16T16:00:02Z","xr":"Database/dev/search","composition":"database","format":2,"moves":1,"rollout":true,"leftHealthy":true,"earlier":[{"edition":"v4@019518024e65","revision":"database-ad074f58","healthy":true}]}'
    labels:
      versioned.fn.crossplane.io/regressed: database
    name: search-instance
    namespace: dev
  spec:
    forProvider:
      engineVersion: "17"
  status:
    conditions:
    - status: "True"
      type: Ready
    - message: 'update failed: InvalidParameterCombination: engine version 17 needs a larger instance class'
      reason: ReconcileError
      status: "False"
      type: Synced
- apiVersion: sql.example.org/v1
  kind: Instance
  metadata:
    annotations:
      crossplane.io/composition-resource-name: instance
      versioned.fn.crossplane.io/edition: '{"edition":"v4@019518024e65","revision":"database-ad074f58","since":"2026-11-02T09:00:04Z","healthy":true,"xr":"Database/prod/ledger","composition":"database","format":2,"rollout":true}'
    name: ledger-instance
    namespace: prod
  spec:
    forProvider:
      engineVersion: "16"
  status:
    conditions:
    - status: "True"
      type: Ready
    - status: "True"
      type: Synced
- apiVersion: sql.example.org/v1
  kind: Instance
  metadata:
    annotations:
      crossplane.io/composition-resource-name: instance
      versioned.fn.crossplane.io/edition: '{"edition":"v4@019518024e65","revision":"database-ad074f58","since":"2026-11-02T09:00:04Z","healthy":true,"xr":"Database/prod/orders","composition":"database","format":2,"rollout":true}'
    name: orders-instance
    namespace: prod
  spec:
    forProvider:
      engineVersion: "16"
  status:
    conditions:
    - status: "True"
      type: Ready
    - status: "True"
      type: Synced
