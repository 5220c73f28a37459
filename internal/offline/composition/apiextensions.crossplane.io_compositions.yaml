---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: compositions.apiextensions.crossplane.io
spec:
  group: apiextensions.crossplane.io
  names:
    kind: Composition
    listKind: CompositionList
    plural: compositions
    singular: composition
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        description: A Composition tells Crossplane which functions compose the resources
          of one kind of composite resource (XR).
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
            description: Spec names the kind of XR, and the steps that compose it.
            properties:
              compositeTypeRef:
                description: CompositeTypeRef is the kind of XR that this Composition
                  is for. It cannot be changed later.
                properties:
                  apiVersion:
                    description: APIVersion is the group and version, such as platform.example.org/v1.
                    type: string
                  kind:
                    description: Kind is the kind of the XR, and not that of its claim.
                    type: string
                required:
                - apiVersion
                - kind
                type: object
              deletionPolicy:
                description: DeletionPolicy says how an XR's resources are deleted.
                  With Pipeline, the functions decide. It needs Crossplane 2.5.
                type: string
              mode:
                description: Mode must be Pipeline. That is the default from Crossplane
                  2.0, but Crossplane 1 needs it stated.
                enum:
                - Pipeline
                type: string
              pipeline:
                description: Pipeline lists the steps. Each is given what the step
                  before it composed.
                items:
                  description: A Step calls one function.
                  properties:
                    credentials:
                      description: Credentials are Secrets that the function is given.
                      items:
                        description: A Credential is a Secret that a function is given.
                        properties:
                          name:
                            description: Name is what the function knows the credential
                              by.
                            type: string
                          secretRef:
                            description: SecretRef names the Secret.
                            properties:
                              name:
                                description: Name of the Secret.
                                type: string
                              namespace:
                                description: Namespace of the Secret.
                                type: string
                            required:
                            - name
                            - namespace
                            type: object
                          source:
                            description: Source says where the credential comes from.
                            enum:
                            - None
                            - Secret
                            type: string
                        required:
                        - name
                        - source
                        type: object
                      type: array
                    function:
                      description: Function is the package to call, with its digest,
                        in place of FunctionRef. It needs Crossplane 2.5.
                      type: string
                    functionRef:
                      description: FunctionRef names the installed Function to call.
                      properties:
                        name:
                          description: Name of the object.
                          type: string
                      required:
                      - name
                      type: object
                    input:
                      description: Input is given to the function. Its apiVersion
                        and kind say which fields it has.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    requirements:
                      description: Requirements are fetched for the function before
                        it is called. They need Crossplane 2.
                      properties:
                        requiredResources:
                          description: RequiredResources select objects.
                          items:
                            description: A RequiredResource selects objects by name
                              or by labels.
                            properties:
                              apiVersion:
                                description: APIVersion is the group and version of
                                  the kind.
                                type: string
                              kind:
                                description: Kind is the kind to fetch.
                                type: string
                              matchLabels:
                                additionalProperties:
                                  type: string
                                description: MatchLabels selects the objects that
                                  have all of these labels.
                                type: object
                              name:
                                description: Name selects one object. It cannot be
                                  used with MatchLabels.
                                type: string
                              namespace:
                                description: Namespace limits the selection to one
                                  namespace.
                                type: string
                              requirementName:
                                description: RequirementName is the key under which
                                  the function finds what was fetched.
                                type: string
                            required:
                            - apiVersion
                            - kind
                            - requirementName
                            type: object
                          type: array
                        requiredSchemas:
                          description: RequiredSchemas select the schemas of kinds.
                          items:
                            description: A Requirement names a kind that a function
                              needs.
                            properties:
                              apiVersion:
                                description: APIVersion is the group and version of
                                  the kind.
                                type: string
                              kind:
                                description: Kind is the kind to fetch.
                                type: string
                              requirementName:
                                description: RequirementName is the key under which
                                  the function finds what was fetched.
                                type: string
                            required:
                            - apiVersion
                            - kind
                            - requirementName
                            type: object
                          type: array
                      type: object
                    step:
                      description: Step is the step's name. No other step of the pipeline
                        may have it.
                      type: string
                  required:
                  - step
                  type: object
                maxItems: 99
                minItems: 1
                type: array
              publishConnectionDetailsWithStoreConfigRef:
                description: PublishConnectionDetailsWithStoreConfigRef names an external
                  secret store. Crossplane 2 does not have this field.
                properties:
                  name:
                    description: Name of the object.
                    type: string
                required:
                - name
                type: object
              unusedRevisionHistoryLimit:
                description: UnusedRevisionHistoryLimit is how many unused revisions
                  Crossplane 2.5 keeps. A rollout needs 0, which keeps all.
                format: int64
                type: integer
              writeConnectionSecretsToNamespace:
                description: WriteConnectionSecretsToNamespace is the namespace for
                  the connection Secrets of XRs that are made from claims.
                type: string
            required:
            - compositeTypeRef
            - pipeline
            type: object
        required:
        - metadata
        - spec
        type: object
    served: true
    storage: true
