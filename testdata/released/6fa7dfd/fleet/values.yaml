# Values of every JSON type, and a Secret, which a snapshot holds as a digest.
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: login
spec:
  compositeTypeRef:
    apiVersion: platform.example.org/v1
    kind: Login
  mode: Pipeline
  pipeline:
  - functionRef:
      name: function-versioned
    input:
      apiVersion: versioned.fn.crossplane.io/v1beta1
      kind: Resources
      logicVersion: v2
      resources:
      - base:
          apiVersion: v1
          kind: Secret
          stringData:
            password: not-a-real-password
        name: secret
        readinessChecks:
        - type: None
      - base:
          apiVersion: cloud.example.org/v1
          kind: Settings
          spec:
            empty:
              list: []
              map: {}
              'null': null
            numbers:
            - 0
            - -1
            - 0.5
            - 1.0e+21
            - 9007199254740991
            words:
            - 'yes'
            - '010'
            - '1:30'
            - 'two

              lines'
            - "\xE9"
            - ''
        name: settings
    step: step-1
---
apiVersion: platform.example.org/v1
kind: Login
metadata:
  name: admin
  namespace: shop
  uid: 27a3c621ea75b41f83654c0e12528938
spec:
  crossplane:
    resourceRefs:
    - apiVersion: cloud.example.org/v1
      kind: Settings
      name: admin-2b5fc460a83e
    - apiVersion: v1
      kind: Secret
      name: admin-25e05359e1ba
  size: 20
status:
  conditions:
  - lastTransitionTime: '2024-01-01T00:00:00Z'
    message: v2 is running, chosen by the input's logicVersion
    reason: Input
    status: 'True'
    type: LogicVersion
  - lastTransitionTime: '2024-01-01T00:00:00Z'
    reason: ReconcileSuccess
    status: 'True'
    type: Synced
  - lastTransitionTime: '2024-01-01T00:00:00Z'
    message: 'Unready resources: secret, settings'
    reason: Creating
    status: 'False'
    type: Ready
---
apiVersion: v1
kind: Secret
metadata:
  annotations:
    crossplane.io/composition-resource-name: secret
    versioned.fn.crossplane.io/logic-version: v2
  generateName: admin-
  labels:
    crossplane.io/composite: admin
  name: admin-25e05359e1ba
  namespace: shop
  ownerReferences:
  - apiVersion: platform.example.org/v1
    blockOwnerDeletion: true
    controller: true
    kind: Login
    name: admin
    uid: 27a3c621ea75b41f83654c0e12528938
stringData:
  password: not-a-real-password
---
apiVersion: cloud.example.org/v1
kind: Settings
metadata:
  annotations:
    crossplane.io/composition-resource-name: settings
    versioned.fn.crossplane.io/logic-version: v2
  generateName: admin-
  labels:
    crossplane.io/composite: admin
  name: admin-2b5fc460a83e
  namespace: shop
  ownerReferences:
  - apiVersion: platform.example.org/v1
    blockOwnerDeletion: true
    controller: true
    kind: Login
    name: admin
    uid: 27a3c621ea75b41f83654c0e12528938
spec:
  empty:
    list: []
    map: {}
    'null': null
  numbers:
  - 0
  - -1
  - 0.5
  - 1.0e+21
  - 9007199254740991
  words:
  - 'yes'
  - '010'
  - '1:30'
  - 'two

    lines'
  - "\xE9"
  - ''
