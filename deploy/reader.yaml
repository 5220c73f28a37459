# What --cluster needs for render, diff, status, history and lint. Bind function-versioned:reader to the people and jobs that run them.
# It allows no Secrets. To allow another kind, make a ClusterRole with the label aggregate-to-reader, as below.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: function-versioned:reader
aggregationRule:
  clusterRoleSelectors:
  # Crossplane keeps these roles up to date, with every kind of XR and of managed resource.
  - matchLabels: {rbac.crossplane.io/aggregate-to-view: "true"}
  # Kubernetes' own kinds that an XR may compose, such as Deployments and ConfigMaps.
  - matchLabels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}
  - matchLabels: {versioned.fn.crossplane.io/aggregate-to-reader: "true"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: function-versioned:aggregate-to-reader
  labels: {versioned.fn.crossplane.io/aggregate-to-reader: "true"}
rules:
- apiGroups: [apiextensions.crossplane.io]
  resources: [compositeresourcedefinitions, compositions, compositionrevisions, environmentconfigs]
  verbs: [get, list]
- apiGroups: [pkg.crossplane.io]
  resources: [functions]
  verbs: [list]
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  verbs: [get]
