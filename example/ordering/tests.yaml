apiVersion: versioned.fn.crossplane.io/v1beta1
kind: CompositionTest
metadata: {name: the-network-comes-first}
spec:
  compositionPath: composition.yaml
  xrPath: xr.yaml
  assertResources: [{kind: Network}]
  assertAbsent: [subnet-a, subnet-b, control-plane]
---
apiVersion: versioned.fn.crossplane.io/v1beta1
kind: CompositionTest
metadata: {name: the-subnets-follow-once-it-is-ready}
spec:
  compositionPath: composition.yaml
  xrPath: xr.yaml
  observedResources:
  - apiVersion: net.example.org/v1
    kind: Network
    metadata:
      name: prod-network
      annotations: {crossplane.io/composition-resource-name: network}
    status:
      atProvider: {id: net-0a1}
      conditions: [{type: Ready, status: "True"}]
  assertResources:
  - {kind: Subnet, spec: {forProvider: {zone: a, networkId: net-0a1}}}
  - {kind: Subnet, spec: {forProvider: {zone: b, networkId: net-0a1}}}
  assertAbsent: [control-plane]
