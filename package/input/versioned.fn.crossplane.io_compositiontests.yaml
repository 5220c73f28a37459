---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: compositiontests.versioned.fn.crossplane.io
spec:
  group: versioned.fn.crossplane.io
  names:
    kind: CompositionTest
    listKind: CompositionTestList
    plural: compositiontests
    singular: compositiontest
  scope: Namespaced
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        description: |-
          A CompositionTest runs one XR through a Composition, and says what must come
          out. It is a file for the test command, and is never applied to a cluster.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: |-
              Spec says what is run, and what is asserted. Its paths are relative to the
              test's file.
            properties:
              assertAbsent:
                description: AssertAbsent lists the keys of resources that must not
                  be composed.
                items:
                  type: string
                type: array
              assertFatal:
                description: |-
                  AssertFatal is text that a Fatal result must contain. Any other Fatal
                  result fails the test.
                type: string
              assertResources:
                description: |-
                  AssertResources are partial objects. Each must match the XR or a composed
                  resource. An object may have more fields, but a list has the same length.
                type: array
                x-kubernetes-preserve-unknown-fields: true
              composition:
                description: Composition is what is run, whichever one the XR would
                  select.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              compositionPath:
                description: CompositionPath is a file with the Composition.
                type: string
              context:
                description: Context is given to the first step.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              extraResources:
                description: |-
                  ExtraResources are objects that a step may require, such as
                  EnvironmentConfigs and Secrets.
                type: array
                x-kubernetes-preserve-unknown-fields: true
              functionCredentialsPath:
                description: |-
                  FunctionCredentialsPath is a file or a folder with the Secrets that the
                  steps' credentials name.
                type: string
              observedResources:
                description: |-
                  ObservedResources are the composed resources that exist. Each needs the
                  annotation crossplane.io/composition-resource-name.
                type: array
                x-kubernetes-preserve-unknown-fields: true
              timeoutSeconds:
                description: TimeoutSeconds is how long the pipeline may take. It
                  replaces --timeout.
                format: int32
                minimum: 0
                type: integer
              validate:
                description: |-
                  Validate is accepted for Upbound's tests, but nothing is checked against
                  a schema. The lint command does that.
                type: boolean
              xr:
                description: XR is the composite resource, or a claim if the XRD is
                  given.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              xrPath:
                description: XRPath is a file with the XR.
                type: string
              xrd:
                description: XRD gives the XR its defaults.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              xrdPath:
                description: XRDPath is a file with the XRD.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
