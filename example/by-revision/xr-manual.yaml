apiVersion: platform.example.org/v1
kind: Disk
metadata: {namespace: build, name: archive}
spec:
  sizeGB: 20
  crossplane:
    compositionUpdatePolicy: Manual
    compositionRef: {name: disk}
    compositionRevisionRef: {name: disk-3f9a1c7}
