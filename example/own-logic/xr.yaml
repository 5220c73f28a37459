apiVersion: platform.example.org/v1
kind: Website
metadata: {namespace: shop, name: storefront}
spec: {}
