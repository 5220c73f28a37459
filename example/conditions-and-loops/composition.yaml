apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: network
spec:
  compositeTypeRef: {apiVersion: platform.example.org/v1, kind: Network}
  mode: Pipeline
  pipeline:
  - step: resources
    functionRef: {name: function-versioned}
    input:
      apiVersion: versioned.fn.crossplane.io/v1beta1
      kind: Resources
      logicVersion: v4
      resources:
      - name: subnet
        forEach: {fromFieldPath: spec.subnets, keyFieldPath: name}
        base: {apiVersion: net.example.org/v1, kind: Subnet}
        patches:
        - {type: FromItemFieldPath, fromFieldPath: value.cidr, toFieldPath: spec.forProvider.cidrBlock}
        - {type: FromExpression, expression: "xr.metadata.name + '-' + item.key", toFieldPath: spec.forProvider.name}
        - {type: FromValue, value: true, toFieldPath: spec.forProvider.mapPublicIP, condition: item.value.public}
        - {type: ToCompositeFieldPath, fromFieldPath: status.atProvider.id, toFieldPath: "status.subnets[$(key)]"}
      - name: gateway
        condition: xr.spec.subnets.exists(s, has(s.public) && s.public)
        base: {apiVersion: net.example.org/v1, kind: Gateway}
