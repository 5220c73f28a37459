apiVersion: versioned.fn.crossplane.io/v1beta1
kind: CompositionTest
metadata: {name: an-instance-grows-with-the-set}
spec:
  compositionPath: composition.yaml
  xrPath: xr-a.yaml
  assertResources: [{kind: Server, spec: {memory: 6Gi}}]
---
apiVersion: versioned.fn.crossplane.io/v1beta1
kind: CompositionTest
metadata: {name: an-instance-keeps-its-own-setting}
spec:
  compositionPath: composition.yaml
  xrPath: xr-b.yaml
  assertResources: [{kind: Server, spec: {memory: 8Gi}}]
