apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: gateway
spec:
  compositeTypeRef: {apiVersion: platform.example.org/v1, kind: Gateway}
  mode: Pipeline
  pipeline:
  - step: resources
    functionRef: {name: function-versioned}
    input:
      apiVersion: versioned.fn.crossplane.io/v1beta1
      kind: Resources
      logicVersion: v4
      resources:
      - name: server
        base:
          apiVersion: compute.example.org/v1
          kind: Server
          spec: {memory: 4Gi} # Day 1: every instance.
        patches:
        # Day 2: an instance may have a setting of its own.
        - {fromFieldPath: spec.memory, toFieldPath: spec.memory}
        # Day 3: the whole set grows, but not over an instance's own setting.
        - {type: FromValue, value: 6Gi, toFieldPath: spec.memory, policy: {onConflict: Keep}}
