apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: site
spec:
  compositeTypeRef: {apiVersion: tutorial.example.org/v1, kind: Site}
  mode: Pipeline
  pipeline:
  - step: resources
    functionRef: {name: function-versioned}
    input:
      apiVersion: versioned.fn.crossplane.io/v1beta1
      kind: Resources
      logicVersion: v4
      rollout:
        waves:
        - {name: canary, include: {selector: {matchLabels: {stage: dev}}}}
        - {name: production, after: {wave: canary, healthyFor: 20s}, spread: 10m}
      resources:
      - name: config
        base: {apiVersion: v1, kind: ConfigMap}
        patches:
        - {fromFieldPath: spec.host, toFieldPath: data.address}
        readinessChecks:
        - {type: NonEmpty, fieldPath: data.address}
