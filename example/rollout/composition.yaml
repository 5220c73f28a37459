apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: cache
spec:
  compositeTypeRef: {apiVersion: platform.example.org/v1, kind: Cache}
  mode: Pipeline
  pipeline:
  - step: resources
    functionRef: {name: function-versioned}
    input:
      apiVersion: versioned.fn.crossplane.io/v1beta1
      kind: Resources
      logicVersion: v4
      rollout:
        from: v1
        exclude: {names: [finance/ledger]}
        waves:
        - name: canary
          include: {selector: {matchLabels: {stage: dev}}}
        - name: rest
          notBefore: "2027-01-18T00:00:00Z"
        window:
          fromFieldPaths: [spec.maintenance]
          dayOfWeek: sunday
          timeOfDay: "02:00"
          duration: 2h
          timeZone: Europe/Zurich
      resources:
      - name: server
        base:
          apiVersion: cache.example.org/v1
          kind: Server
        patches:
        # v1 writes 1e+06 here, and v4 writes 1000000. The change restarts the server.
        - fromFieldPath: spec.maxKeys
          toFieldPath: spec.forProvider.parameters.maxKeys
          transforms:
          - {type: string, string: {type: Format, fmt: "%v"}}
