# What pause, resume and abort need, beside function-versioned:reader. Before you apply it, put the API groups of your XRs in
# place of platform.example.org. They are written once, so that the role and the policy cannot disagree.
#
# Never apply the role without the policy. RBAC cannot limit a patch to one label, and whoever can patch a CompositionRevision
# can make Crossplane create anything.
apiVersion: v1
kind: List
items:
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata:
    name: function-versioned-operator
  spec:
    failurePolicy: Fail
    matchConstraints:
      resourceRules:
      - apiGroups: [apiextensions.crossplane.io]
        apiVersions: ["*"]
        resources: [compositionrevisions]
        operations: [UPDATE]
      - apiGroups: &xr-groups [platform.example.org]
        apiVersions: ["*"]
        resources: ["*/*"]
        operations: [UPDATE]
    matchConditions:
    # The policy limits whoever has the role below, however it is bound. Administrators and Crossplane have the verb update,
    # which the role does not give, so they are not limited.
    - name: has-only-the-operator-role
      expression: >-
        authorizer.group('versioned.fn.crossplane.io').resource('rollouts').namespace(has(request.namespace) ? request.namespace : '')
        .check('operate').allowed() && !authorizer.requestResource.check('update').allowed()
    variables:
    - name: isRevision
      expression: request.resource.group == 'apiextensions.crossplane.io'
    - name: labels
      expression: "[object, oldObject].map(o, has(o.metadata.labels) ? o.metadata.labels : {})"
    - name: annotations
      expression: "[object, oldObject].map(o, has(o.metadata.annotations) ? o.metadata.annotations : {})"
    # Each check looks at the keys of both the new and the old object, so that it finds what is added and what is removed.
    validations:
    - message: the role function-versioned:operator may change only metadata
      reason: Forbidden
      expression: >-
        [object, oldObject].all(o, dyn(o).all(key, key == 'metadata' ||
        key in dyn(object) && key in dyn(oldObject) && dyn(object)[key] == dyn(oldObject)[key]))
    - message: the role function-versioned:operator may change only labels and annotations
      reason: Forbidden
      expression: >-
        [object, oldObject].all(o, dyn(o.metadata).all(key, key in ['labels', 'annotations', 'managedFields'] ||
        key in dyn(object.metadata) && key in dyn(oldObject.metadata) && dyn(object.metadata)[key] == dyn(oldObject.metadata)[key]))
    - message: the role function-versioned:operator may change no label but versioned.fn.crossplane.io/paused on a CompositionRevision
      reason: Forbidden
      expression: >-
        variables.labels.all(m, m.all(key, variables.isRevision && key == 'versioned.fn.crossplane.io/paused' ||
        variables.labels.all(other, key in other && other[key] == m[key])))
    - message: the role function-versioned:operator may change no annotation but versioned.fn.crossplane.io/pin on an XR, and start-on on a CompositionRevision
      reason: Forbidden
      expression: >-
        variables.annotations.all(m, m.all(key,
        (variables.isRevision ? key.startsWith('versioned.fn.crossplane.io/start-on') : key == 'versioned.fn.crossplane.io/pin') ||
        variables.annotations.all(other, key in other && other[key] == m[key])))
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata:
    name: function-versioned-operator
  spec:
    policyName: function-versioned-operator
    validationActions: [Deny]
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    name: function-versioned:operator
  rules:
  - apiGroups: [apiextensions.crossplane.io]
    resources: [compositionrevisions]
    verbs: [patch]
  - apiGroups: *xr-groups
    resources: ["*"]
    verbs: [patch]
  # There is no such resource. This rule is how the policy recognises the role.
  - apiGroups: [versioned.fn.crossplane.io]
    resources: [rollouts]
    verbs: [operate]
