apiVersion: platform.example.org/v1
kind: Database
metadata:
  namespace: shop
  name: orders
spec:
  tier: large
