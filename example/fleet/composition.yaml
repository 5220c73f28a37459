# An edit that has not been applied. It drops the backup, and its first patch
# has a typo that only the XRD can show.
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: database
spec:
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
        allowDeletions: [backup]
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
        - fromFieldPath: spec.memroy
          toFieldPath: spec.forProvider.memory
        - fromFieldPath: spec.storageGB
          toFieldPath: spec.forProvider.storage
          transforms:
          - type: string
            string: {type: Format, fmt: "%dGi"}
