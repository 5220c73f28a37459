apiVersion: versioned.fn.crossplane.io/v1beta1
kind: Bundle
metadata:
  name: function-go-templating-versioned
spec:
  versions:
  # For a cluster, put the image that you run today in place of the file:
  #   image: registry.example.org/crossplane-contrib/function-go-templating:v0.13.3
  - {name: v0.13.3, file: ../../bin/function-go-templating}
