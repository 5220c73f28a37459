apiVersion: versioned.fn.crossplane.io/v1beta1
kind: CompositionTest
metadata: {name: a-new-website-runs-v2}
spec:
  compositionPath: composition.yaml
  xrPath: xr.yaml
  assertResources:
  - {kind: Server, spec: {image: "nginx:1.29", port: 8080}}
