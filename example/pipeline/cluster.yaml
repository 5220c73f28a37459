# A cluster on Friday, 15 January 2027. At 14:00 engineVersion went from 16.4 to 16.6, and the canary shop/staging has taken that edit.
apiVersion: apiextensions.crossplane.io/v1
kind: CompositionRevision
metadata:
  name: database-5d1c7e2
  creationTimestamp: "2026-11-02T10:00:00Z"
  labels: {crossplane.io/composition-name: database}
spec:
  revision: 1
  compositeTypeRef: {apiVersion: platform.example.org/v1, kind: Database}
  mode: Pipeline
  pipeline:
  - step: resources
    functionRef: {name: function-go-templating}
    input:
      apiVersion: gotemplating.fn.crossplane.io/v1beta1
      kind: GoTemplate
      source: Inline
      inline:
        template: |
          apiVersion: sql.example.org/v1
          kind: Instance
          metadata:
            annotations:
              {{ setResourceNameAnnotation "instance" }}
          spec:
            forProvider:
              engineVersion: "16.4"
              tier: {{ .observed.composite.resource.spec.tier }}
  - step: ready
    functionRef: {name: function-auto-ready}
  - step: rollout
    functionRef: {name: function-versioned}
    input:
      apiVersion: versioned.fn.crossplane.io/v1beta1
      kind: Pipeline
      rollout:
        waves:
        - {name: canary, include: {selector: {matchLabels: {stage: dev}}}, skipWindow: true}
        - {name: production, after: {wave: canary, healthyFor: 1d}}
        window: {dayOfWeek: sunday, timeOfDay: "02:00", duration: 2h}
---
apiVersion: apiextensions.crossplane.io/v1
kind: CompositionRevision
metadata:
  name: database-b83f90a
  creationTimestamp: "2027-01-15T14:00:00Z"
  labels: {crossplane.io/composition-name: database}
spec:
  revision: 2
  compositeTypeRef: {apiVersion: platform.example.org/v1, kind: Database}
  mode: Pipeline
  pipeline:
  - step: resources
    functionRef: {name: function-go-templating}
    input:
      apiVersion: gotemplating.fn.crossplane.io/v1beta1
      kind: GoTemplate
      source: Inline
      inline:
        template: |
          apiVersion: sql.example.org/v1
          kind: Instance
          metadata:
            annotations:
              {{ setResourceNameAnnotation "instance" }}
          spec:
            forProvider:
              engineVersion: "16.6"
              tier: {{ .observed.composite.resource.spec.tier }}
  - step: ready
    functionRef: {name: function-auto-ready}
  - step: rollout
    functionRef: {name: function-versioned}
    input:
      apiVersion: versioned.fn.crossplane.io/v1beta1
      kind: Pipeline
      rollout:
        waves:
        - {name: canary, include: {selector: {matchLabels: {stage: dev}}}, skipWindow: true}
        - {name: production, after: {wave: canary, healthyFor: 1d}}
        window: {dayOfWeek: sunday, timeOfDay: "02:00", duration: 2h}
---
apiVersion: platform.example.org/v1
kind: Database
metadata:
  namespace: shop
  name: staging
  labels: {stage: dev}
spec:
  tier: small
  crossplane:
    compositionRef: {name: database}
    compositionRevisionRef: {name: database-b83f90a}
    resourceRefs: [{apiVersion: sql.example.org/v1, kind: Instance, name: staging-instance}]
status:
  conditions:
  - {type: Synced, status: "True", reason: ReconcileSuccess, lastTransitionTime: "2027-01-15T14:00:00Z"}
  - {type: Ready, status: "True", reason: Available, lastTransitionTime: "2027-01-15T14:00:00Z"}
  - {type: RolloutHealthy, status: "True", reason: Healthy, message: pipeline@67898703608e is healthy, lastTransitionTime: "2027-01-15T14:06:00Z"}
---
apiVersion: sql.example.org/v1
kind: Instance
metadata:
  namespace: shop
  name: staging-instance
  labels: {crossplane.io/composite: staging}
  annotations:
    crossplane.io/composition-resource-name: instance
    versioned.fn.crossplane.io/edition-pipeline: >-
      {"edition":"pipeline@67898703608e","revision":"database-b83f90a","healthy":true,"moves":1,
      "earlier":[{"edition":"pipeline@fd6328839061","revision":"database-5d1c7e2","healthy":true}],
      "xr":"Database/shop/staging","composition":"database","format":2,"rollout":true}
spec: {forProvider: {engineVersion: "16.6", tier: small}}
status:
  conditions: [{type: Synced, status: "True"}, {type: Ready, status: "True"}]
---
apiVersion: platform.example.org/v1
kind: Database
metadata:
  namespace: shop
  name: orders
  labels: {stage: prod}
spec:
  tier: large
  crossplane:
    compositionRef: {name: database}
    compositionRevisionRef: {name: database-b83f90a}
    resourceRefs: [{apiVersion: sql.example.org/v1, kind: Instance, name: orders-instance}]
status:
  conditions:
  - {type: Synced, status: "True", reason: ReconcileSuccess, lastTransitionTime: "2027-01-15T14:00:00Z"}
  - {type: Ready, status: "True", reason: Available, lastTransitionTime: "2027-01-15T14:00:00Z"}
  - {type: RolloutHealthy, status: "True", reason: Healthy, message: pipeline@fd6328839061 is healthy, lastTransitionTime: "2026-11-02T10:09:00Z"}
---
apiVersion: sql.example.org/v1
kind: Instance
metadata:
  namespace: shop
  name: orders-instance
  labels: {crossplane.io/composite: orders}
  annotations:
    crossplane.io/composition-resource-name: instance
    versioned.fn.crossplane.io/edition-pipeline: >-
      {"edition":"pipeline@fd6328839061","revision":"database-5d1c7e2","healthy":true,
      "xr":"Database/shop/orders","composition":"database","format":2,"rollout":true}
spec: {forProvider: {engineVersion: "16.4", tier: large}}
status:
  conditions: [{type: Synced, status: "True"}, {type: Ready, status: "True"}]
