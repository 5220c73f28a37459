# Lets only the platform team choose canaries. Change the API group, the label and the team's group to your own.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: canary-label
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [platform.example.org], apiVersions: ["*"], resources: ["*"], operations: [CREATE, UPDATE]}
  variables:
  - {name: isCanary, expression: "object.metadata.?labels.?stage.orValue('') == 'dev'"}
  - {name: wasCanary, expression: "oldObject != null && oldObject.metadata.?labels.?stage.orValue('') == 'dev'"}
  validations:
  # Crossplane copies a claim's labels to its XR.
  - expression: >-
      variables.isCanary == variables.wasCanary ||
      request.userInfo.groups.exists(g, g in ['platform-team', 'system:serviceaccounts:crossplane-system'])
    message: Only the platform team may choose canaries.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: canary-label
spec:
  policyName: canary-label
  validationActions: [Deny]
