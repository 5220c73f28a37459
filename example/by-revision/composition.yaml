apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: disk
  labels:
    # Crossplane copies this to each new revision.
    versioned.fn.crossplane.io/logic-version: v4
spec:
  compositeTypeRef: {apiVersion: platform.example.org/v1, kind: Disk}
  mode: Pipeline
  pipeline:
  - step: resources
    functionRef: {name: function-versioned}
    input:
      apiVersion: versioned.fn.crossplane.io/v1beta1
      kind: Resources
      resources:
      - name: volume
        base:
          apiVersion: storage.example.org/v1
          kind: Volume
        patches:
        - fromFieldPath: spec.sizeGB
          toFieldPath: spec.forProvider.description
          transforms:
          - {type: string, string: {type: Format, fmt: "%d GB of scratch space"}}
