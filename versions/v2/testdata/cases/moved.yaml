- name: a-chain
  observed: {db: {status: {id: d}}}
  input: &chain
    moved: [{from: db-main, to: db-primary}, {from: db, to: db-main}]
    resources:
    - name: db-primary
      base: &thing {apiVersion: example.org/v1, kind: Thing}
      patches: [{type: FromExpression, expression: "observed.resources.map(name, name)", toFieldPath: spec.seen}]
  keys: [db]
  want:
    db.metadata: {name: db-1, annotations: {versioned.fn.crossplane.io/template: db-primary, versioned.fn.crossplane.io/aliases: '["db-main"]'}}
    db.spec.seen: [db-primary]
- name: a-new-xr-takes-the-new-name
  input: *chain
  keys: [db-primary]
  want: {db-primary.metadata: {annotations: {versioned.fn.crossplane.io/aliases: '["db-main","db"]'}}}
- name: both-exist
  observed: {db: {}, db-primary: {}}
  input: *chain
  fatal: [both exist, '"db"', '"db-primary"']
- name: the-old-one-is-being-deleted
  observed: {db: {metadata: {deletionTimestamp: "2027-01-01T00:00:00Z"}}, db-primary: {}}
  input: *chain
  keys: [db-primary]
- name: the-entry-is-dropped
  observed: &moved {db: {metadata: {annotations: &renamed {versioned.fn.crossplane.io/template: db-primary}}}}
  input: {resources: [{name: db-primary, base: *thing}]}
  keys: [db]
- name: moved-again
  observed: *moved
  input: {moved: [{from: db-primary, to: writer}], resources: [{name: writer, base: *thing}]}
  want: {db.metadata.annotations: {versioned.fn.crossplane.io/template: writer, versioned.fn.crossplane.io/formerly: '["db-primary"]'}}
- name: rolled-back
  observed: *moved
  input: {resources: [{name: db, base: *thing, condition: has(observed.resources.db)}]}
  want: {db.metadata: {name: db-1, annotations: {versioned.fn.crossplane.io/aliases: '["db-primary"]'}}}
- name: the-old-name-is-taken
  observed: *moved
  input: {resources: [{name: db, base: *thing}, {name: db-primary, base: *thing}]}
  fatal: ['is now called "db-primary"']
- name: a-later-step-knows-the-new-name
  observed: {db: {}}
  earlier: {db: {metadata: {annotations: *renamed}}}
  input: {resources: [{name: db-primary, patches: [{type: FromValue, value: 1, toFieldPath: spec.a}]}]}
  keys: [db]
  want: {db.spec.a: 1, db.metadata.annotations: *renamed}
- name: an-earlier-step-takes-the-key
  observed: *moved
  earlier: {db: {}}
  input: {resources: [{name: db-primary, base: *thing}]}
  fatal: [an earlier step]
- name: into-a-loop
  xr: {spec: {zones: [a, b]}}
  observed: {subnet: {}}
  input: &loop
    moved: [{from: subnet, to: subnet-a}]
    resources: [{name: subnet, base: *thing, forEach: {fromFieldPath: spec.zones}}]
  keys: [subnet, subnet-b]
  want: {subnet.metadata.annotations: {versioned.fn.crossplane.io/template: subnet-a, versioned.fn.crossplane.io/loop: subnet}}
- name: into-an-item-that-is-not-there
  xr: {spec: {zones: [b]}}
  observed: {subnet: {}}
  input: *loop
  fatal: [no such item]
- name: a-moved-item-can-be-removed
  xr: {spec: {zones: [b]}}
  observed: {subnet: {metadata: {annotations: {versioned.fn.crossplane.io/template: subnet-a}}}}
  input: *loop
  keys: [subnet-b]
- name: marks-are-not-copied-from-the-xr
  xr: {metadata: {annotations: {team: blue, versioned.fn.crossplane.io/template: parent}}}
  input: {resources: [{name: db, base: *thing, patches: [{fromFieldPath: metadata.annotations}]}]}
  want: {db.metadata.annotations: {team: blue}}
- name: mistakes
  input:
    moved: [{from: db, to: cache}, {from: old, to: cahce}, {from: old, to: cache}, {from: a, to: b}, {from: b, to: a}]
    resources: [{name: db, base: *thing}, {name: cache, base: *thing}]
  fatal: ['"db" is still a template', '"cahce" is neither', moved twice, circle]
- name: a-second-renaming-is-rolled-back
  observed: {db: {metadata: {annotations: {versioned.fn.crossplane.io/template: writer, versioned.fn.crossplane.io/formerly: '["db-main","db-primary"]'}}}}
  input: {resources: [{name: db-primary, base: *thing}]}
  keys: [db]
  want: {db.metadata.annotations: {versioned.fn.crossplane.io/template: db-primary, versioned.fn.crossplane.io/formerly: '["db-main","writer"]'}}
- name: patching-the-annotations-keeps-the-marks
  xr: {metadata: {annotations: {team: blue}}}
  observed: {db: {}}
  earlier: {other: {metadata: {annotations: {own: lost, versioned.fn.crossplane.io/logic-version: v1}}}}
  input:
    moved: [{from: db, to: db-primary}]
    resources:
    - {name: db-primary, base: *thing}
    - {name: db-primary, patches: &annotate [{fromFieldPath: metadata.annotations}]}
    - {name: other, patches: *annotate}
  want:
    db.metadata.annotations: {team: blue, versioned.fn.crossplane.io/template: db-primary}
    other.metadata.annotations: {team: blue, versioned.fn.crossplane.io/logic-version: v1}
