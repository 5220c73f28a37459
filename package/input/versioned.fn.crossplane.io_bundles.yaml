---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: bundles.versioned.fn.crossplane.io
spec:
  group: versioned.fn.crossplane.io
  names:
    kind: Bundle
    listKind: BundleList
    plural: bundles
    singular: bundle
  scope: Namespaced
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        description: |-
          A Bundle lists the releases of a function, which become its logic versions.
          It is a file for the commands, and is never applied to a cluster. Its name is
          that of the Function.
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
            description: Spec lists the releases.
            properties:
              defaultVersion:
                description: |-
                  DefaultVersion is run for XRs whose Composition chooses none. Changing it
                  would move all of those XRs at once.
                type: string
              versions:
                description: Versions are the releases, oldest first.
                items:
                  description: A BundleVersion is one release. It has one of image,
                    file and files.
                  properties:
                    args:
                      description: |-
                        Args are given to the executable. As in a pod, they replace an image's
                        default arguments.
                      items:
                        type: string
                      type: array
                    env:
                      additionalProperties:
                        type: string
                      description: |-
                        Env has defaults for the executable's environment variables. Those of the
                        server override them.
                      type: object
                    file:
                      description: File is the path of an executable, relative to
                        the Bundle's file.
                      type: string
                    files:
                      description: Files is like file, with one executable for each
                        platform.
                      items:
                        type: string
                      type: array
                    image:
                      description: |-
                        Image is an image or a Function package in a registry. Its entrypoint and
                        its environment variables are taken.
                      type: string
                    name:
                      description: |-
                        Name is what logicVersion calls this release. It always stands for the
                        same executable.
                      pattern: ^[A-Za-z0-9][A-Za-z0-9._+-]{0,62}$
                      type: string
                  required:
                  - name
                  type: object
                minItems: 1
                type: array
            required:
            - versions
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
