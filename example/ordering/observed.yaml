apiVersion: net.example.org/v1
kind: Network
metadata:
  namespace: shop
  name: prod-network
  labels: {crossplane.io/composite: prod}
  annotations: {crossplane.io/composition-resource-name: network}
status:
  atProvider: {id: net-0a1}
  conditions: [{type: Ready, status: "True", reason: Available, lastTransitionTime: "2027-01-11T12:00:00Z"}]
---
apiVersion: net.example.org/v1
kind: Subnet
metadata:
  namespace: shop
  name: prod-subnet-a
  labels: {crossplane.io/composite: prod}
  annotations: {crossplane.io/composition-resource-name: subnet-a}
status:
  atProvider: {id: sub-1b2}
  conditions: [{type: Ready, status: "True", reason: Available, lastTransitionTime: "2027-01-11T12:00:00Z"}]
---
apiVersion: net.example.org/v1
kind: Subnet
metadata:
  namespace: shop
  name: prod-subnet-b
  labels: {crossplane.io/composite: prod}
  annotations: {crossplane.io/composition-resource-name: subnet-b}
status:
  atProvider: {id: sub-2c3}
  conditions: [{type: Ready, status: "True", reason: Available, lastTransitionTime: "2027-01-11T12:00:00Z"}]
