# What the tests compose. No controller acts on them.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: parts.test.example.org
spec:
  group: test.example.org
  scope: Namespaced
  names: {kind: Part, plural: parts, categories: [managed]}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterparts.test.example.org
spec:
  group: test.example.org
  scope: Cluster
  names: {kind: ClusterPart, plural: clusterparts, categories: [managed]}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: spares.test.example.org
spec:
  group: test.example.org
  scope: Namespaced
  names: {kind: Spare, plural: spares, categories: [managed]}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterspares.test.example.org
spec:
  group: test.example.org
  scope: Cluster
  names: {kind: ClusterSpare, plural: clusterspares, categories: [managed]}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
