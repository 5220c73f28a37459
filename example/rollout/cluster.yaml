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
    versioned.fn.crossplane.io/edition: '{"edition":"v1@e9fb673b7552","xr":"Cache/shop/staging","composition":"cache","format":2,"rollout":true}'
spec: {forProvider: {parameters: {maxKeys: "1e+06"}}}
status:
  conditions: [{type: Ready, status: "True"}]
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
    versioned.fn.crossplane.io/edition: '{"edition":"v1@e9fb673b7552","xr":"Cache/shop/sessions","composition":"cache","format":2,"rollout":true}'
spec: {forProvider: {parameters: {maxKeys: "1e+06"}}}
status:
  conditions: [{type: Ready, status: "True"}]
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
    versioned.fn.crossplane.io/edition: '{"edition":"v1@e9fb673b7552","xr":"Cache/finance/ledger","composition":"cache","format":2,"rollout":true}'
spec: {forProvider: {parameters: {maxKeys: "1e+06"}}}
status:
  conditions: [{type: Ready, status: "True"}]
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
    versioned.fn.crossplane.io/edition: '{"edition":"v1@e9fb673b7552","xr":"Cache/search/index","composition":"cache","format":2,"rollout":true}'
spec: {forProvider: {parameters: {maxKeys: "1e+06"}}}
status:
  conditions: [{type: Ready, status: "True"}]
