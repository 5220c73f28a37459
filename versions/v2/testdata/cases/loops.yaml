- name: objects
  xr: {spec: {subnets: [{name: b, cidr: 10.1.0.0/16}, {name: a, cidr: 10.0.0.0/16}, {name: c, skip: true}]}}
  observed: {subnet-a: {status: {id: s-a}}}
  input:
    resources:
    - name: subnet
      base: &thing {apiVersion: example.org/v1, kind: Thing}
      condition: "!has(item.value.skip)"
      forEach: &subnets {fromFieldPath: spec.subnets, keyFieldPath: name}
      connectionDetails: [{name: id-$(key), fromFieldPath: status.id}]
      patches:
      - {type: FromItemFieldPath, fromFieldPath: value.cidr, toFieldPath: spec.cidr}
      - {type: ToCompositeFieldPath, fromFieldPath: status.id, toFieldPath: "status.subnets[$(key)]"}
    - {name: subnet-b, patches: [{type: FromValue, value: true, toFieldPath: spec.special}]}
  keys: [subnet-a, subnet-b]
  want:
    subnet-b.spec: {cidr: 10.1.0.0/16, special: true}
    subnet-b.metadata.annotations: {versioned.fn.crossplane.io/loop: subnet}
    xr.status.subnets: {a: s-a}
    details: {id-a: s-a}
- name: keys-stay-text
  xr: {spec: {hosts: ["*", "a.b[0]", 0, true, "'q'", $(key)], weights: {"*": 1, "a.b[0]": 2, "0": 3}}}
  input:
    resources:
    - name: host
      base: {apiVersion: v1, kind: Thing, spec: {rules: [{hosts: {other: 0}}]}}
      forEach: {fromFieldPath: spec.hosts}
      patches: [{fromFieldPath: "spec.weights[$(key)]", toFieldPath: "spec.rules[0].hosts[$(key)]"}]
  keys: [host-$(key), "host-'q'", "host-*", host-0, "host-a.b[0]", host-true]
  want:
    "[host-*].spec.rules[0].hosts": {other: 0, "*": 1}
    "host-0.spec.rules[0].hosts": {other: 0, "0": 3}
- name: map-and-expression
  xr: {spec: {users: {ann: admin}, count: 2}}
  input:
    resources:
    - {name: user, base: *thing, forEach: {fromFieldPath: spec.users}, patches: [{type: FromItemFieldPath, fromFieldPath: value, toFieldPath: spec.role}]}
    - {name: node, base: *thing, forEach: {expression: lists.range(xr.spec.count)}, patches: [{type: FromExpression, expression: item.value * 10, toFieldPath: spec.id}]}
  keys: [node-0, node-1, user-ann]
  want: {user-ann.spec.role: admin, node-1.spec.id: 10}
- name: a-missing-source-and-no-resources
  observed: {subnet-group: {}, subnet-of-another-step: {kind: Other}}
  input: {resources: [&loop {name: subnet, base: *thing, forEach: *subnets}, {name: subnet-group, base: *thing}]}
  keys: [subnet-group]
- name: a-missing-source-never-deletes
  observed: {subnet-a: {kind: Patched, metadata: {annotations: {versioned.fn.crossplane.io/loop: subnet}}}}
  input: {resources: [*loop]}
  fatal: [spec.subnets is not set, empty list]
- name: a-null-source-never-deletes
  xr: {spec: {subnets: null}}
  observed: {subnet-a: {}}
  input: {resources: [*loop]}
  fatal: [empty list]
- name: an-empty-list-deletes
  xr: {spec: {subnets: []}}
  observed: {subnet-a: {}}
  input: {resources: [*loop]}
  keys: []
- name: a-loop-that-is-off-needs-no-source
  observed: {subnet-a: {}}
  input: {resources: [{name: subnet, base: *thing, forEach: *subnets, condition: "false"}]}
  keys: []
- name: an-item-with-no-key
  xr: {spec: {subnets: [{name: a}, {nmae: b}]}}
  input: {resources: [*loop]}
  fatal: ["item 1: it has no key"]
- name: a-repeated-key
  xr: {spec: {subnets: [{name: 1}, {name: "1"}]}}
  input: {resources: [*loop]}
  fatal: ['item "1" is repeated']
- name: a-source-that-is-text
  xr: {spec: {subnets: a}}
  input: {resources: [*loop]}
  fatal: [a string, not a list or a map]
- name: a-clash-with-a-later-template
  xr: &one {spec: {subnets: [{name: a}]}}
  input: {resources: [*loop, {name: subnet-a, base: *thing}]}
  fatal: ['"subnet-a" clashes']
- name: a-clash-with-an-earlier-template
  xr: *one
  input: {resources: [{name: subnet-a, base: *thing}, *loop]}
  fatal: ['"subnet-a" clashes']
- name: a-clash-with-a-template-that-is-off
  xr: *one
  input: {resources: [{name: subnet-a, base: *thing, condition: "false"}, *loop]}
  fatal: ['"subnet-a" clashes']
- name: a-clash-with-an-earlier-step
  xr: *one
  earlier: {subnet-a: {}}
  input: {resources: [*loop]}
  fatal: ['"subnet-a" clashes']
- name: patching-a-loop-that-is-off
  input: {resources: [{name: subnet, base: *thing, forEach: *subnets, condition: "false"}, {name: subnet-a}]}
  keys: []
- name: an-expression-with-no-source
  xr: {spec: {}}
  input: {resources: [&filtered {name: subnet, base: *thing, forEach: {expression: "xr.spec.subnets.filter(s, s.enabled)", keyFieldPath: name}}]}
  keys: []
  want: {ready.xr: READY_UNSPECIFIED}
- name: an-expression-that-misses-a-field-of-one-item
  xr: {spec: {subnets: [{name: a, enabled: true}, {name: b}]}}
  input: {resources: [*filtered]}
  keys: []
  want: {ready.xr: READY_FALSE}
  warns: [enabled]
- name: an-expression-that-selects-from-text
  xr: {spec: text}
  input: {resources: [*filtered]}
  fatal: [the expression failed]
- name: keys-that-may-be-secret
  environment: {users: [sesame]}
  input:
    resources:
    - name: user
      base: *thing
      forEach: {expression: environment.users}
      patches: [{fromFieldPath: "spec.roles[$(key)]", policy: {fromFieldPath: Required}}]
  warns: [item number 1 by key]
  hides: [sesame]
