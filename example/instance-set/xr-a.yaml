apiVersion: platform.example.org/v1
kind: Gateway
metadata:
  name: a
  namespace: edge
spec: {}
