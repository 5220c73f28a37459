# Four XRs that run v1, each with the resource that it composed.
apiVersion: platform.example.org/v1
kind: Cache
metadata:
  namespace: shop
  name: staging
  labels: {stage: dev}
spec:
  maxKeys: 1000000
---
apiVersion: cache.example.org/v1
kind: Server
metadata:
  namespace: shop
  name: staging-server
  labels: {crossplane.io/composite: staging}
  annotations:
    crossplane.io/composition-resource-name: server
    versioned.fn.crossplane.io/logic-version: v1
spec: {forProvider: {parameters: {maxKeys: "1e+06"}}}
---
apiVersion: platform.example.org/v1
kind: Cache
metadata:
  namespace: shop
  name: sessions
spec:
  maxKeys: 1000000
  maintenance: {dayOfWeek: tuesday, timeOfDay: "23:30", timeZone: America/New_York}
---
apiVersion: cache.example.org/v1
kind: Server
metadata:
  namespace: shop
  name: sessions-server
  labels: {crossplane.io/composite: sessions}
  annotations:
    crossplane.io/composition-resource-name: server
    versioned.fn.crossplane.io/logic-version: v1
spec: {forProvider: {parameters: {maxKeys: "1e+06"}}}
---
apiVersion: platform.example.org/v1
kind: Cache
metadata:
  namespace: finance
  name: ledger
spec:
  maxKeys: 1000000
---
apiVersion: cache.example.org/v1
kind: Server
metadata:
  namespace: finance
  name: ledger-server
  labels: {crossplane.io/composite: ledger}
  annotations:
    crossplane.io/composition-resource-name: server
    versioned.fn.crossplane.io/logic-version: v1
spec: {forProvider: {parameters: {maxKeys: "1e+06"}}}
---
apiVersion: platform.example.org/v1
kind: Cache
metadata:
  namespace: search
  name: index
  annotations: {versioned.fn.crossplane.io/pin: v1}
spec:
  maxKeys: 1000000
---
apiVersion: cache.example.org/v1
kind: Server
metadata:
  namespace: search
  name: index-server
  labels: {crossplane.io/composite: index}
  annotations:
    crossplane.io/composition-resource-name: server
    versioned.fn.crossplane.io/logic-version: v1
spec: {forProvider: {parameters: {maxKeys: "1e+06"}}}
