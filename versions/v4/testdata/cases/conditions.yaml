- name: readiness-in-a-patchs-condition
  xr: &xr {spec: {ready: true, fallback: gold}}
  observed: &observed {db: {spec: {ready: true}, status: {conditions: [{type: Ready, status: "True"}]}}}
  input:
    resources:
    - name: app
      base: &thing {apiVersion: example.org/v1, kind: Thing}
      patches: [{type: FromValue, value: 1, toFieldPath: spec.a, condition: "observed.resources.db.ready == 'READY_TRUE'"}]
  want: {app.spec.a: 1}
- name: readiness-in-a-loops-expression
  input:
    resources:
    - {name: app, base: *thing, forEach: {expression: "observed.resources.filter(n, observed.resources[n].ready == 'READY_TRUE')"}}
  fatal: [forEach.expression, use dependsOn]
- name: readiness-unless-the-item-exists
  observed: {app-a: {}, db: {}}
  input:
    resources:
    - name: app
      base: *thing
      forEach: {expression: "['a', 'b']"}
      condition: "'app-' + item.key in observed.resources || observed.resources.db.ready == 'READY_TRUE'"
  keys: [app-a]
- name: readiness-plain
  xr: *xr
  observed: *observed
  input:
    resources:
    - {name: app, base: *thing, condition: "observed.resources.db.ready == 'READY_TRUE'"}
  fatal: [use dependsOn]
- name: readiness-by-index
  xr: *xr
  observed: *observed
  input:
    resources:
    - {name: app, base: *thing, condition: "observed.resources['db']['ready'] != 'READY_FALSE'"}
  fatal: [use dependsOn]
- name: readiness-optional
  xr: *xr
  observed: *observed
  input:
    resources:
    - {name: app, base: *thing, condition: "observed.resources.?db.?ready.orValue('') == 'READY_TRUE'"}
  fatal: [use dependsOn]
- name: readiness-desired
  xr: *xr
  observed: *observed
  input:
    resources:
    - {name: app, base: *thing, condition: "desired.resources.db.ready == 'READY_TRUE'"}
  fatal: [use dependsOn]
- name: readiness-of-the-xr
  xr: *xr
  observed: *observed
  input:
    resources:
    - {name: app, base: *thing, condition: "observed.composite.ready == 'READY_TRUE'"}
  fatal: [use dependsOn]
- name: readiness-bound
  xr: *xr
  observed: *observed
  input:
    resources:
    - {name: app, base: *thing, condition: "cel.bind(db, observed.resources.db, db.ready == 'READY_TRUE')"}
  fatal: [use dependsOn]
- name: readiness-of-all
  xr: *xr
  observed: *observed
  input:
    resources:
    - {name: app, base: *thing, condition: "observed.resources.all(name, r, r.ready == 'READY_TRUE')"}
  fatal: [use dependsOn]
- name: readiness-through-a-list
  xr: *xr
  observed: *observed
  input:
    resources:
    - {name: app, base: *thing, condition: "[observed.resources.db].all(r, r.ready == 'READY_TRUE')"}
  fatal: [use dependsOn]
- name: readiness-ready-condition
  xr: *xr
  observed: *observed
  input:
    resources:
    - {name: app, base: *thing, condition: "observed.resources.db.resource.status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')"}
  fatal: [use dependsOn]
- name: readiness-unless-another-exists
  xr: *xr
  observed: *observed
  input:
    resources:
    - {name: app, base: *thing, condition: "has(observed.resources.other) || observed.resources.db.ready == 'READY_TRUE'"}
  fatal: [use dependsOn]
- name: readiness-unless-it-exists
  xr: *xr
  observed: *observed
  input:
    resources:
    - {name: app, base: *thing, condition: "has(observed.resources.app) || observed.resources.db.ready == 'READY_TRUE'"}
  keys: [app]
- name: readiness-unless-it-is-listed
  xr: *xr
  observed: *observed
  input:
    resources:
    - {name: app, base: *thing, condition: "observed.resources.db.ready == 'READY_TRUE' || xr.spec.ready || 'app' in observed.resources"}
  keys: [app]
- name: readiness-unless-it-has-a-value
  xr: *xr
  observed: *observed
  input:
    resources:
    - {name: app, base: *thing, condition: "observed.resources.?app.hasValue() || observed.resources.db.ready == 'READY_TRUE'"}
  keys: [app]
- name: readiness-a-field-of-the-spec
  xr: *xr
  observed: *observed
  input:
    resources:
    - {name: app, base: *thing, condition: "xr.spec.ready"}
  keys: [app]
- name: readiness-a-field-of-a-resource
  xr: *xr
  observed: *observed
  input:
    resources:
    - {name: app, base: *thing, condition: "cel.bind(db, observed.resources.db, db.resource.spec.ready)"}
  keys: [app]
- name: optional-or-value
  xr: *xr
  observed: *observed
  input:
    resources:
    - {name: app, base: *thing, condition: "xr.spec.?tier.orValue(xr.spec.?fallback) == 'gold'"}
  fatal: [the two are never equal]
- name: optional-dyn
  xr: *xr
  observed: *observed
  input:
    resources:
    - {name: app, base: *thing, condition: "dyn(xr.spec.?fallback) != 'gold'"}
  fatal: [the two are never equal]
- name: optional-or-value-in
  xr: *xr
  observed: *observed
  input:
    resources:
    - {name: app, base: *thing, condition: "xr.spec.?tier.orValue(xr.spec.?fallback) in ['gold']"}
  fatal: [the two are never equal]
- name: optional-list-item
  xr: *xr
  observed: *observed
  input:
    resources:
    - {name: app, base: *thing, condition: "[xr.spec.?fallback, 1][0] == 'gold'"}
  fatal: [the two are never equal]
- name: optional-map-value
  xr: *xr
  observed: *observed
  input:
    resources:
    - {name: app, base: *thing, condition: "{'a': xr.spec.?fallback, 'b': 1}.a == 'gold'"}
  fatal: [the two are never equal]
- name: optional-macro
  xr: *xr
  observed: *observed
  input:
    resources:
    - {name: app, base: *thing, condition: "[xr.spec.?fallback, 1].exists(t, t == 'gold')"}
  fatal: [the two are never equal]
- name: optional-whole-list
  xr: *xr
  observed: *observed
  input:
    resources:
    - {name: app, base: *thing, condition: "[xr.spec.?fallback, 1] == ['gold', 1]"}
  fatal: [the two are never equal]
- name: optional-whole-map
  xr: *xr
  observed: *observed
  input:
    resources:
    - {name: app, base: *thing, condition: "{'a': xr.spec.?fallback, 'b': 1} == {'a': 'gold', 'b': 1}"}
  fatal: [the two are never equal]
- name: optional-sets
  xr: *xr
  observed: *observed
  input:
    resources:
    - {name: app, base: *thing, condition: "sets.contains([xr.spec.?fallback, 1], ['gold'])"}
  fatal: [the two are never equal]
- name: optional-key
  xr: *xr
  observed: *observed
  input:
    resources:
    - {name: app, base: *thing, condition: "[xr.spec.?fallback, 1][0] in {'gold': 1}"}
  fatal: [the two are never equal]
- name: optional-beside-true
  xr: *xr
  observed: *observed
  input:
    resources:
    - {name: app, base: *thing, condition: "[xr.spec.?fallback, 1][0] == 'gold' || xr.spec.ready"}
  fatal: [the two are never equal]
- name: optional-unwrapped
  xr: *xr
  observed: *observed
  input:
    resources:
    - {name: app, base: *thing, condition: "xr.spec.?tier.or(xr.spec.?fallback).orValue('') == 'gold'"}
  keys: [app]
- name: optional-both-optional
  xr: *xr
  observed: *observed
  input:
    resources:
    - {name: app, base: *thing, condition: "xr.spec.?fallback == optional.of('gold')"}
  keys: [app]
- name: optional-unwrapped-in-a-list
  xr: *xr
  observed: *observed
  input:
    resources:
    - {name: app, base: *thing, condition: "'gold' in [?xr.spec.?tier, ?xr.spec.?fallback]"}
  keys: [app]
