- name: only-the-first-of-a-chain-is-created
  input: &chain
    resources:
    - {name: app, dependsOn: [db], base: &thing {apiVersion: example.org/v1, kind: Thing}}
    - {name: db, dependsOn: [net], base: *thing}
    - {name: net, base: *thing}
  keys: [net]
  want: {ready.xr: READY_FALSE}
  warns: ['template "app", resources[0].dependsOn: it waits for "db" to be ready', 'it waits for "net"']
- name: existing-is-not-enough
  observed: {net: &unready {status: {conditions: [{type: Ready, status: "False"}]}}}
  input: *chain
  keys: [net]
  warns: ['it waits for "net"']
- name: a-later-template-is-ready
  observed: {net: &ready {status: {conditions: [{type: Ready, status: "True"}]}}}
  input: *chain
  keys: [db, net]
  want: {ready.xr: READY_FALSE}
  warns: ['it waits for "db"']
- name: the-last-of-a-chain
  observed: {net: *ready, db: *ready}
  input: *chain
  keys: [app, db, net]
  want: {ready.xr: READY_UNSPECIFIED}
- name: what-exists-is-kept
  observed: {app: *ready, db: *unready}
  input: *chain
  keys: [app, db, net]
  want: {ready.xr: READY_UNSPECIFIED, ready.app: READY_TRUE}
- name: being-deleted-is-not-ready
  observed: {net: {<<: *ready, metadata: {deletionTimestamp: "2026-03-04T05:06:07Z"}}}
  input: *chain
  keys: [net]
  warns: ['it waits for "net"']
- name: readiness-checks-decide
  observed: {config: {}, net: *ready}
  input:
    resources:
    - {name: config, base: *thing, readinessChecks: [{type: None}]}
    - {name: net, base: *thing, readinessChecks: [{type: NonEmpty, fieldPath: status.id}]}
    - {name: a, base: *thing, dependsOn: [config]}
    - {name: b, base: *thing, dependsOn: [net, config, net]}
  keys: [a, config, net]
  warns: ['it waits for "net" to be ready']
- name: switched-off-counts-as-ready
  input:
    resources:
    - {name: net, base: *thing}
    - {name: cache, base: *thing, condition: "false", dependsOn: [net]}
    - {name: zone, base: *thing, condition: "false", forEach: {fromFieldPath: spec.zones}}
    - {name: app, base: *thing, dependsOn: [cache, zone]}
  keys: [app, net]
  want: {ready.xr: READY_UNSPECIFIED}
- name: held-back-is-not-switched-off
  input:
    resources:
    - {name: cache, base: *thing, condition: xr.spec.cached}
    - {name: db, base: *thing, patches: [&required {fromFieldPath: spec.size, policy: {fromFieldPath: Required}}]}
    - {name: app, base: *thing, dependsOn: [db, cache]}
  keys: []
  warns: ['it waits for "cache", "db" to be ready']
- name: patches-do-not-run-while-it-waits
  observed: {db: {status: {endpoint: ""}}}
  input:
    resources:
    - {name: db, base: *thing}
    - name: app
      base: *thing
      dependsOn: [db]
      patches: [{type: FromExpression, expression: "int(observed.resources.db.resource.status.endpoint)", toFieldPath: spec.port}]
  keys: [db]
  warns: ['it waits for "db"']
- name: every-item-of-a-loop-must-be-ready
  xr: &zones {spec: {zones: [a, b]}}
  observed: {subnet-a: *ready, subnet-b: *unready, node-a: *unready}
  input: &loops
    resources:
    - {name: subnet, base: *thing, forEach: {fromFieldPath: spec.zones}}
    - {name: node, base: *thing, forEach: {fromFieldPath: spec.zones}, dependsOn: [subnet]}
  keys: [node-a, subnet-a, subnet-b]
  warns: ['template "node", resources[1].dependsOn: it waits for "subnet"']
- name: a-loop-is-ready
  xr: *zones
  observed: {subnet-a: *ready, subnet-b: *ready, subnet-removed: *unready}
  input: *loops
  keys: [node-a, node-b, subnet-a, subnet-b]
- name: a-loop-with-no-items-is-ready
  xr: {spec: {empty: []}}
  input:
    resources:
    - {name: a, base: *thing, forEach: {fromFieldPath: spec.empty}}
    - {name: b, base: *thing, forEach: {fromFieldPath: spec.unset}}
    - {name: app, base: *thing, dependsOn: [a, b]}
  keys: [app]
- name: a-loop-may-get-its-items-from-its-dependency
  input:
    resources:
    - {name: net, base: *thing}
    - {name: subnet, base: *thing, dependsOn: [net], forEach: {expression: observed.resources.net.resource.status.zones}}
    - {name: subnet-a, patches: [&label {type: FromValue, value: x, toFieldPath: spec.label}]}
    - {name: app, base: *thing, dependsOn: [subnet]}
  keys: [net]
  warns: ['it waits for "subnet"']
- name: a-renamed-resource-exists-and-is-ready
  observed: {old-db: *ready, old-app: *unready}
  input:
    moved: [{from: old-db, to: db}, {from: old-app, to: app}]
    resources:
    - {name: db, base: *thing}
    - {name: net, base: *thing}
    - {name: app, base: *thing, dependsOn: [net]}
    - {name: user, base: *thing, dependsOn: [db]}
  keys: [net, old-app, old-db, user]
- name: orders-the-resources-of-an-earlier-step
  earlier: {net: {}, db: {}}
  input: &ordersEarlier
    resources:
    - {name: net}
    - {name: db, dependsOn: [net]}
  keys: [net]
  warns: ['it waits for "net"']
- name: an-earlier-step-says-what-is-ready
  earlier: {net: {}, db: {}}
  observed: {net: {}}
  input: *ordersEarlier
  keys: [db, net]
- name: unknown-name
  input: {resources: [{name: network, base: *thing}, {name: db, base: *thing, dependsOn: [netwrok]}]}
  fatal: ['resources[1].dependsOn[0]: unknown template "netwrok"', '"network"']
- name: cycle
  input:
    resources:
    - {name: top, base: *thing, dependsOn: [a]}
    - {name: a, base: *thing, dependsOn: [b]}
    - {name: b, base: *thing}
    - {name: b, dependsOn: [a]}
    - {name: self, base: *thing, dependsOn: [self]}
  fatal: ["a cycle: a -> b -> a", "a cycle: self -> self"]
- name: needs-names
  input: {resources: [{base: *thing}, {base: *thing, dependsOn: [resource-0]}]}
  fatal: [dependsOn needs templates with names]
- name: no-base-is-skipped-while-it-waits
  input:
    resources:
    - {name: net, base: *thing}
    - {name: db, base: *thing, dependsOn: [net]}
    - {name: db, patches: [*label]}
  keys: [net]
  warns: ['it waits for "net"']
- name: no-base-is-skipped-while-a-source-is-missing
  input: {resources: [{name: db, base: *thing, patches: [*required]}, {name: db, patches: [*label]}]}
  keys: []
  want: {ready.xr: READY_FALSE}
  warns: [the source is Required]
- name: no-base-and-nothing-held-back
  input: {resources: [{name: db, patches: [*label]}]}
  fatal: [it has no base]
