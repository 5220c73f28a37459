apiVersion: versioned.fn.crossplane.io/v1beta1
kind: CompositionTest
metadata: {name: a-public-subnet-gets-a-gateway}
spec:
  compositionPath: composition.yaml
  xrPath: xr.yaml
  assertResources:
  - {kind: Subnet, spec: {forProvider: {name: prod-web, cidrBlock: 10.0.0.0/24, mapPublicIP: true}}}
  - {kind: Subnet, spec: {forProvider: {name: prod-data, (mapPublicIP == null): true}}}
  - {kind: Gateway}
---
apiVersion: versioned.fn.crossplane.io/v1beta1
kind: CompositionTest
metadata: {name: a-private-network-has-no-gateway}
spec:
  compositionPath: composition.yaml
  xr:
    apiVersion: platform.example.org/v1
    kind: Network
    metadata: {namespace: shop, name: internal}
    spec:
      subnets: [{name: data, cidr: 10.0.1.0/24}]
  assertAbsent: [gateway]
---
apiVersion: versioned.fn.crossplane.io/v1beta1
kind: CompositionTest
metadata: {name: two-subnets-cannot-have-one-name}
spec:
  compositionPath: composition.yaml
  xr:
    apiVersion: platform.example.org/v1
    kind: Network
    metadata: {namespace: shop, name: twice}
    spec:
      subnets: [{name: data, cidr: 10.0.1.0/24}, {name: data, cidr: 10.0.2.0/24}]
  assertFatal: the key of item "data" is repeated
