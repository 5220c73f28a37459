apiVersion: platform.example.org/v1
kind: Cluster
metadata: {namespace: shop, name: prod}
spec:
  zones: [b, a]
