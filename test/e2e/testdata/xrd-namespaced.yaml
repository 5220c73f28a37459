apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: apps.test.example.org
spec:
  group: test.example.org
  scope: Namespaced
  names: {kind: App, plural: apps}
  versions:
  - name: v1
    served: true
    referenceable: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              size: {type: integer}
              ping: {type: string}
              maintenance: {type: object, additionalProperties: {type: string}}
          status:
            type: object
            properties:
              ping: {type: string}
              revision: {type: string}
              summary: {type: string}
