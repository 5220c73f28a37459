apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: cluster
spec:
  compositeTypeRef: {apiVersion: platform.example.org/v1, kind: Cluster}
  mode: Pipeline
  pipeline:
  - step: compose
    functionRef: {name: function-versioned}
    input:
      apiVersion: versioned.fn.crossplane.io/v1beta1
      kind: Resources
      logicVersion: v4
      resources:
      - name: network
        base: {apiVersion: net.example.org/v1, kind: Network}
        patches:
        - {type: ToEnvironmentFieldPath, fromFieldPath: status.atProvider.id, toFieldPath: networkId}
      - name: subnet
        dependsOn: [network]
        forEach: {fromFieldPath: spec.zones}
        base: {apiVersion: net.example.org/v1, kind: Subnet}
        patches:
        - {type: FromItemFieldPath, fromFieldPath: key, toFieldPath: spec.forProvider.zone}
        - {type: FromEnvironmentFieldPath, fromFieldPath: networkId, toFieldPath: spec.forProvider.networkId}
        - {type: ToEnvironmentFieldPath, fromFieldPath: status.atProvider.id, toFieldPath: subnetIds, policy: {toFieldPath: Append}}
        - {type: ToCompositeFieldPath, fromFieldPath: status.atProvider.id, toFieldPath: status.subnetIds, policy: {toFieldPath: Append}}
      - name: control-plane
        dependsOn: [subnet]
        base: {apiVersion: compute.example.org/v1, kind: ControlPlane}
        patches:
        - {type: FromEnvironmentFieldPath, fromFieldPath: subnetIds, toFieldPath: spec.forProvider.subnetIds}
