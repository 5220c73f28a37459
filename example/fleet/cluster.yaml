# A cluster in the middle of a rollout, as kubectl prints it, less the fields
# that no command reads.
apiVersion: v1
kind: List
items:
- apiVersion: apiextensions.crossplane.io/v1
  kind: CompositionRevision
  metadata:
    name: database-5d1c2a7
    creationTimestamp: "2026-09-01T09:00:00Z"
    labels:
      crossplane.io/composition-name: database
  spec:
    revision: 1
    compositeTypeRef:
      apiVersion: platform.example.org/v1
      kind: Database
    mode: Pipeline
    pipeline:
    - step: compose
      functionRef:
        name: function-versioned
      input:
        apiVersion: versioned.fn.crossplane.io/v1beta1
        kind: Resources
        logicVersion: v1
        resources:
        - name: instance
          base:
            apiVersion: sql.example.org/v1
            kind: Instance
            spec:
              forProvider:
                memory: 4Gi
          patches:
          - fromFieldPath: spec.memory
            toFieldPath: spec.forProvider.memory
          - fromFieldPath: spec.storageGB
            toFieldPath: spec.forProvider.storage
            transforms:
            - type: string
              string: {type: Format, fmt: "%dGi"}
        - name: backup
          base:
            apiVersion: sql.example.org/v1
            kind: Backup
            spec:
              forProvider:
                schedule: daily
- apiVersion: apiextensions.crossplane.io/v1
  kind: CompositionRevision
  metadata:
    name: database-9b04e6f
    creationTimestamp: "2027-01-08T09:00:00Z"
    labels:
      crossplane.io/composition-name: database
  spec:
    revision: 2
    compositeTypeRef:
      apiVersion: platform.example.org/v1
      kind: Database
    mode: Pipeline
    pipeline:
    - step: compose
      functionRef:
        name: function-versioned
      input:
        apiVersion: versioned.fn.crossplane.io/v1beta1
        kind: Resources
        logicVersion: v4
        rollout:
          from: v1
          exclude: {names: [finance/ledger]}
          window:
            fromFieldPaths: [spec.maintenance]
            dayOfWeek: sunday
            timeOfDay: "02:00"
            duration: 2h
        resources:
        - name: instance
          base:
            apiVersion: sql.example.org/v1
            kind: Instance
            spec:
              forProvider:
                memory: 4Gi
          patches:
          - fromFieldPath: spec.memory
            toFieldPath: spec.forProvider.memory
          - fromFieldPath: spec.storageGB
            toFieldPath: spec.forProvider.storage
            transforms:
            - type: string
              string: {type: Format, fmt: "%dGi"}
        - name: backup
          base:
            apiVersion: sql.example.org/v1
            kind: Backup
            spec:
              forProvider:
                schedule: daily
- apiVersion: platform.example.org/v1
  kind: Database
  metadata: {namespace: finance, name: ledger}
  spec:
    storageGB: 100
    crossplane:
      compositionRef: {name: database}
      compositionRevisionRef: {name: database-9b04e6f}
      compositionUpdatePolicy: Automatic
      resourceRefs:
      - {apiVersion: sql.example.org/v1, kind: Backup, name: ledger-backup}
      - {apiVersion: sql.example.org/v1, kind: Instance, name: ledger-instance}
- apiVersion: sql.example.org/v1
  kind: Backup
  metadata:
    namespace: finance
    name: ledger-backup
    annotations:
      crossplane.io/composition-resource-name: backup
      versioned.fn.crossplane.io/edition: '{"edition":"v1@10fbc8820ab7","revision":"database-5d1c2a7","xr":"Database/finance/ledger","composition":"database","format":2,"rollout":true}'
  status:
    conditions: [{type: Ready, status: "True"}]
- apiVersion: sql.example.org/v1
  kind: Instance
  metadata:
    namespace: finance
    name: ledger-instance
    annotations:
      crossplane.io/composition-resource-name: instance
      versioned.fn.crossplane.io/edition: '{"edition":"v1@10fbc8820ab7","revision":"database-5d1c2a7","xr":"Database/finance/ledger","composition":"database","format":2,"rollout":true}'
  status:
    conditions: [{type: Ready, status: "True"}]
- apiVersion: platform.example.org/v1
  kind: Database
  metadata: {namespace: legacy, name: reports}
  spec:
    storageGB: 20
    crossplane:
      compositionRef: {name: database}
      compositionRevisionRef: {name: database-5d1c2a7}
      compositionUpdatePolicy: Manual
      resourceRefs:
      - {apiVersion: sql.example.org/v1, kind: Backup, name: reports-backup}
      - {apiVersion: sql.example.org/v1, kind: Instance, name: reports-instance}
- apiVersion: sql.example.org/v1
  kind: Backup
  metadata:
    namespace: legacy
    name: reports-backup
    annotations:
      crossplane.io/composition-resource-name: backup
      versioned.fn.crossplane.io/edition: '{"edition":"v1@10fbc8820ab7","revision":"database-5d1c2a7","xr":"Database/legacy/reports","composition":"database","format":2}'
  status:
    conditions: [{type: Ready, status: "True"}]
- apiVersion: sql.example.org/v1
  kind: Instance
  metadata:
    namespace: legacy
    name: reports-instance
    annotations:
      crossplane.io/composition-resource-name: instance
      versioned.fn.crossplane.io/edition: '{"edition":"v1@10fbc8820ab7","revision":"database-5d1c2a7","xr":"Database/legacy/reports","composition":"database","format":2}'
  status:
    conditions: [{type: Ready, status: "True"}]
- apiVersion: platform.example.org/v1
  kind: Database
  metadata: {namespace: shop, name: orders}
  spec:
    storageGB: 20
    memory: 8Gi
    maintenance: {dayOfWeek: tuesday, timeOfDay: "23:00"}
    crossplane:
      compositionRef: {name: database}
      compositionRevisionRef: {name: database-9b04e6f}
      compositionUpdatePolicy: Automatic
      resourceRefs:
      - {apiVersion: sql.example.org/v1, kind: Backup, name: orders-backup}
      - {apiVersion: sql.example.org/v1, kind: Instance, name: orders-instance}
- apiVersion: sql.example.org/v1
  kind: Backup
  metadata:
    namespace: shop
    name: orders-backup
    annotations:
      crossplane.io/composition-resource-name: backup
      versioned.fn.crossplane.io/edition: '{"edition":"v1@10fbc8820ab7","revision":"database-5d1c2a7","xr":"Database/shop/orders","composition":"database","format":2,"rollout":true}'
  status:
    conditions: [{type: Ready, status: "True"}]
- apiVersion: sql.example.org/v1
  kind: Instance
  metadata:
    namespace: shop
    name: orders-instance
    annotations:
      crossplane.io/composition-resource-name: instance
      versioned.fn.crossplane.io/edition: '{"edition":"v1@10fbc8820ab7","revision":"database-5d1c2a7","xr":"Database/shop/orders","composition":"database","format":2,"rollout":true}'
  status:
    conditions: [{type: Ready, status: "True"}]
- apiVersion: platform.example.org/v1
  kind: Database
  metadata: {namespace: shop, name: search}
  spec:
    storageGB: 20
    crossplane:
      compositionRef: {name: database}
      compositionRevisionRef: {name: database-9b04e6f}
      compositionUpdatePolicy: Automatic
      resourceRefs:
      - {apiVersion: sql.example.org/v1, kind: Backup, name: search-backup}
      - {apiVersion: sql.example.org/v1, kind: Instance, name: search-instance}
- apiVersion: sql.example.org/v1
  kind: Backup
  metadata:
    namespace: shop
    name: search-backup
    annotations:
      crossplane.io/composition-resource-name: backup
      versioned.fn.crossplane.io/edition: '{"edition":"v1@10fbc8820ab7","revision":"database-5d1c2a7","xr":"Database/shop/search","composition":"database","format":2,"rollout":true}'
  status:
    conditions: [{type: Ready, status: "True"}]
- apiVersion: sql.example.org/v1
  kind: Instance
  metadata:
    namespace: shop
    name: search-instance
    annotations:
      crossplane.io/composition-resource-name: instance
      versioned.fn.crossplane.io/edition: '{"edition":"v1@10fbc8820ab7","revision":"database-5d1c2a7","xr":"Database/shop/search","composition":"database","format":2,"rollout":true}'
  status:
    conditions: [{type: Ready, status: "True"}]
- apiVersion: platform.example.org/v1
  kind: Database
  metadata: {namespace: staging, name: orders}
  spec:
    storageGB: 20
    crossplane:
      compositionRef: {name: database}
      compositionRevisionRef: {name: database-9b04e6f}
      compositionUpdatePolicy: Automatic
      resourceRefs:
      - {apiVersion: sql.example.org/v1, kind: Backup, name: orders-backup}
      - {apiVersion: sql.example.org/v1, kind: Instance, name: orders-instance}
- apiVersion: sql.example.org/v1
  kind: Backup
  metadata:
    namespace: staging
    name: orders-backup
    annotations:
      crossplane.io/composition-resource-name: backup
      versioned.fn.crossplane.io/edition: '{"edition":"v4@10fbc8820ab7","revision":"database-9b04e6f","xr":"Database/staging/orders","composition":"database","format":2,"rollout":true}'
  status:
    conditions: [{type: Ready, status: "True"}]
- apiVersion: sql.example.org/v1
  kind: Instance
  metadata:
    namespace: staging
    name: orders-instance
    annotations:
      crossplane.io/composition-resource-name: instance
      versioned.fn.crossplane.io/edition: '{"edition":"v4@10fbc8820ab7","revision":"database-9b04e6f","xr":"Database/staging/orders","composition":"database","format":2,"rollout":true}'
  status:
    conditions: [{type: Ready, status: "True"}]
