apiVersion: platform.example.org/v1
kind: Postgres
metadata:
  name: orders
  namespace: shop
spec:
  size: large
  storageGB: 200
  region: us-east-1
