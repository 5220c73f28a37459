# The next edit, which has not been applied yet: engineVersion goes from 16.6 to 17.2.
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: database
spec:
  compositeTypeRef: {apiVersion: platform.example.org/v1, kind: Database}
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
        - {name: canary, include: {selector: {matchLabels: {stage: dev}}}, skipWindow: true}
        - {name: rest, after: {wave: canary, healthyFor: 24h}}
        window: {fromFieldPaths: [spec.maintenanceWindow], dayOfWeek: sunday, timeOfDay: "02:00", duration: 2h}
      resources:
      - name: instance
        base:
          apiVersion: sql.example.org/v1
          kind: Instance
          spec: {forProvider: {engineVersion: "17.2"}}
        patches:
        - {fromFieldPath: spec.tier, toFieldPath: spec.forProvider.tier}
