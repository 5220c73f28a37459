# A new XR in the canary wave: it has nothing to interrupt, so it starts on v4.
apiVersion: platform.example.org/v1
kind: Cache
metadata:
  namespace: shop
  name: preview
  labels: {stage: dev}
spec:
  maxKeys: 1000000
