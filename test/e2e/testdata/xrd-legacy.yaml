apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata:
  name: xlegacyapps.test.example.org
spec:
  group: test.example.org
  names: {kind: XLegacyApp, plural: xlegacyapps}
  claimNames: {kind: LegacyApp, plural: legacyapps}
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
