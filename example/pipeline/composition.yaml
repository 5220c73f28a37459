apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: database
spec:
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
  # This step rolls out every edit to those above.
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
