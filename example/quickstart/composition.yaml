apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: postgres
spec:
  compositeTypeRef: {apiVersion: platform.example.org/v1, kind: Postgres}
  mode: Pipeline
  pipeline:
  - step: environment
    functionRef: {name: function-environment-configs}
    input:
      apiVersion: environmentconfigs.fn.crossplane.io/v1beta1
      kind: Input
      spec:
        environmentConfigs:
        - {type: Reference, ref: {name: database-defaults}}

  - step: resources
    functionRef: {name: function-versioned}
    input:
      apiVersion: versioned.fn.crossplane.io/v1beta1
      kind: Resources
      # Upgrading the function changes nothing until this line changes.
      logicVersion: v4
      resources:
      - name: instance
        base:
          apiVersion: sql.example.org/v1
          kind: Instance
          spec:
            forProvider: {engine: postgres, publiclyAccessible: false}
        patches:
        # Patches apply as written. Here the XR overrides the platform's default...
        - {type: FromEnvironmentFieldPath, fromFieldPath: instanceClass, toFieldPath: spec.forProvider.class}
        - fromFieldPath: spec.size
          toFieldPath: spec.forProvider.class
          transforms:
          - {type: map, map: {small: db.t4g.small, large: db.r7g.xlarge}}
        # ...and here the platform has the last word.
        - {fromFieldPath: spec.region, toFieldPath: spec.forProvider.region}
        - {type: FromEnvironmentFieldPath, fromFieldPath: region, toFieldPath: spec.forProvider.region}
        - fromFieldPath: spec.storageGB
          toFieldPath: spec.forProvider.storage
          policy: {fromFieldPath: Required}
          transforms:
          - {type: string, string: {type: Format, fmt: "%dGi"}}
        - {type: ToCompositeFieldPath, fromFieldPath: status.atProvider.address, toFieldPath: status.host}
        connectionDetails:
        - {name: password, type: FromConnectionSecretKey, fromConnectionSecretKey: password}
