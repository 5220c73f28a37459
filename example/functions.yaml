# Tells crossplane render to call functions that are running on this machine.
apiVersion: pkg.crossplane.io/v1
kind: Function
metadata:
  name: function-versioned
  annotations:
    render.crossplane.io/runtime: Development
    render.crossplane.io/runtime-development-target: 127.0.0.1:9443
spec:
  package: registry.example.org/acme/function-versioned:v0.1.0 # Never pulled.
---
# Only the quickstart calls this one.
apiVersion: pkg.crossplane.io/v1
kind: Function
metadata:
  name: function-environment-configs
  annotations:
    render.crossplane.io/runtime: Development
    render.crossplane.io/runtime-development-target: 127.0.0.1:9444
spec:
  package: registry.example.org/acme/function-environment-configs:v0.9.3 # Never pulled.
