apiVersion: versioned.fn.crossplane.io/v1beta1
kind: CompositionTest
metadata: {name: the-tier-comes-from-the-xr}
spec:
  compositionPath: composition.yaml
  xrPath: xr.yaml
  assertResources:
  - {kind: Instance, spec: {forProvider: {engineVersion: "16.6", tier: large}}}
