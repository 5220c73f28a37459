apiVersion: platform.example.org/v1
kind: Gateway
metadata:
  name: b
  namespace: edge
spec:
  memory: 8Gi
