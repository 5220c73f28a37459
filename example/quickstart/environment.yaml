apiVersion: apiextensions.crossplane.io/v1beta1
kind: EnvironmentConfig
metadata:
  name: database-defaults
data:
  instanceClass: db.t4g.micro
  region: eu-central-1
