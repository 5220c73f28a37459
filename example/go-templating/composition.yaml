apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: database
spec:
  compositeTypeRef: {apiVersion: platform.example.org/v1, kind: Database}
  mode: Pipeline
  pipeline:
  - step: resources
    functionRef: {name: function-go-templating-versioned}
    input:
      apiVersion: gotemplating.fn.crossplane.io/v1beta1
      kind: GoTemplate
      # The dispatcher takes these two fields out. function-go-templating gets the rest.
      logicVersion: v0.13.3
      rollout:
        waves:
        - {name: canary, include: {selector: {matchLabels: {stage: dev}}}, skipWindow: true}
        - {name: rest, after: {wave: canary, healthyFor: 24h}}
        window: {dayOfWeek: sunday, timeOfDay: "02:00", duration: 2h}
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
