apiVersion: platform.example.org/v1
kind: Disk
metadata: {namespace: build, name: runner}
spec:
  sizeGB: 20
