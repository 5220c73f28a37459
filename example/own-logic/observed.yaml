# What v1 composed for the XR.
apiVersion: web.example.org/v1
kind: Server
metadata:
  namespace: shop
  name: storefront-server
  annotations:
    crossplane.io/composition-resource-name: server
spec: {image: "nginx:1.29", port: 80}
