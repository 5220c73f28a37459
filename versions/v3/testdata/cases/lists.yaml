- name: a-loop-fills-a-list-in-key-order
  xr: {spec: {zones: [c, a, b]}, status: {subnetIds: [stale]}}
  observed: {subnet-a: {status: {id: same}}, subnet-b: {}, subnet-c: {status: {id: last}}, extra: {status: {id: same}}}
  input:
    resources:
    - name: subnet
      base: &thing {apiVersion: example.org/v1, kind: Thing}
      forEach: {fromFieldPath: spec.zones}
      patches: [&id {type: ToCompositeFieldPath, fromFieldPath: status.id, toFieldPath: status.subnetIds, policy: {toFieldPath: Append}}]
    - {name: extra, base: *thing, patches: [*id]}
  want: {xr.status.subnetIds: [same, last, same]}
- name: any-value-is-one-item
  input:
    resources:
    - name: db
      base: {<<: *thing, spec: {list: [0], unset: null, rules: [{ports: []}, {ports: [1]}]}}
      patches:
      - {type: FromValue, value: [1, 2], toFieldPath: spec.list, policy: &append {toFieldPath: Append, onConflict: Fail}}
      - {type: FromValue, value: {a: 1}, toFieldPath: spec.list, policy: *append}
      - {type: FromValue, value: null, toFieldPath: spec.list, policy: *append}
      - {type: FromValue, value: a, toFieldPath: spec.unset, policy: *append}
      - {type: FromValue, value: 80, toFieldPath: "spec.rules[*].ports", policy: *append}
  want:
    db.spec: {list: [0, [1, 2], {a: 1}, null], unset: [a], rules: [{ports: [80]}, {ports: [1, 80]}]}
- name: not-a-list
  input:
    resources:
    - {name: db, base: {<<: *thing, spec: {size: small}}, patches: [{type: FromValue, value: a, toFieldPath: spec.size, policy: *append}]}
  fatal: [cannot write spec.size, cannot append an item to a string]
- name: a-list-that-keeps-its-observed-value-does-not-grow
  xr: {spec: {zones: [a, b, c]}, status: {ids: [a1, b1, c1]}}
  observed: {subnet-a: {status: {id: a1}}, subnet-b: {}, subnet-c: {status: {id: c1}}}
  input:
    resources:
    - name: subnet
      base: *thing
      forEach: {fromFieldPath: spec.zones}
      patches:
      - {type: ToCompositeFieldPath, fromFieldPath: status.id, toFieldPath: status.ids, policy: {toFieldPath: Append, fromFieldPath: Required}}
  want: {xr.status.ids: [a1, b1, c1]}
  warns: [the field keeps its observed value]
- name: nor-does-one-inside-a-kept-object
  observed: {db: {spec: {rules: {cidrs: [own, office]}, other: [old]}}}
  input:
    resources:
    - name: db
      base: *thing
      patches:
      - {fromFieldPath: spec.rules, policy: {fromFieldPath: Required}}
      - {fromFieldPath: spec.other, policy: {fromFieldPath: Required}}
      - {type: FromValue, value: [new], toFieldPath: spec.other}
    - name: db
      patches:
      - {type: FromValue, value: office, toFieldPath: spec.rules.cidrs, policy: *append}
      - {type: FromValue, value: more, toFieldPath: spec.other, policy: *append}
  want: {db.spec: {rules: {cidrs: [own, office]}, other: [new, more]}}
  warns: [the field keeps its observed value]
- name: two-empty-lists
  input:
    resources:
    - name: db
      base: {<<: *thing, spec: {a: [], b: [], c: {d: []}}}
      patches:
      - {type: FromValue, value: [], toFieldPath: spec.a, policy: {toFieldPath: MergeObjectsAppendArrays}}
      - {type: FromValue, value: [], toFieldPath: spec.b, policy: {toFieldPath: ForceMergeObjectsAppendArrays}}
      - {type: FromValue, value: {d: []}, toFieldPath: spec.c, policy: {toFieldPath: ForceMergeObjectsAppendArrays}}
  want: {db.spec: {a: [], b: [], c: {d: []}}}
