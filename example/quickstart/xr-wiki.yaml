apiVersion: platform.example.org/v1
kind: Postgres
metadata:
  name: wiki
  namespace: tools
spec:
  storageGB: 20
