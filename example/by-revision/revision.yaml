# What Crossplane kept of the Composition when its label said v1.
apiVersion: apiextensions.crossplane.io/v1
kind: CompositionRevision
metadata:
  name: disk-3f9a1c7
  labels:
    crossplane.io/composition-name: disk
    versioned.fn.crossplane.io/logic-version: v1
spec:
  revision: 1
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
