apiVersion: platform.example.org/v1
kind: Gateway
metadata:
  name: c
  namespace: edge
spec: {}
