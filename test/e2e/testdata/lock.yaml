# Lets a test make Crossplane fail to apply one resource.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: lock
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [test.example.org], apiVersions: [v1], resources: [parts, clusterparts], operations: [UPDATE]}
  validations:
  - expression: "[object, oldObject].exists(o, o.metadata.?labels.?locked.orValue('') != 'true')"
    message: The part is locked.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: lock
spec:
  policyName: lock
  validationActions: [Deny]
