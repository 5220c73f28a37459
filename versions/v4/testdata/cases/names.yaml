- name: reordered-and-edited
  observed:
    resource-0:
      kind: Thing
      metadata: {annotations: {versioned.fn.crossplane.io/digest: "05eecfda2f46257b124169534e7ee396"}}
      spec: {role: db, size: 1}
    resource-1:
      kind: Thing
      metadata: {annotations: {versioned.fn.crossplane.io/digest: "79cce1410fcc581bdf247b2a2a22e6af"}}
      spec: {role: cache, size: 1}
  input:
    resources:
    - {base: {apiVersion: example.org/v1, kind: Thing, spec: {role: cache, size: 2}}}
    - {base: {apiVersion: example.org/v1, kind: Thing, spec: {role: db, size: 2}}}
  fatal: [resource-0 and resource-1 have both changed, Give every template a name]
- name: one-is-edited
  observed:
    resource-0:
      kind: Thing
      metadata: {annotations: {versioned.fn.crossplane.io/digest: "05eecfda2f46257b124169534e7ee396"}}
      spec: {role: db, size: 1}
    resource-1:
      kind: Thing
      metadata: {annotations: {versioned.fn.crossplane.io/digest: "79cce1410fcc581bdf247b2a2a22e6af"}}
      spec: {role: cache, size: 1}
  input:
    resources:
    - {base: {apiVersion: example.org/v1, kind: Thing, spec: {role: db, size: 2}}}
    - {base: {apiVersion: example.org/v1, kind: Thing, spec: {role: cache, size: 1}}}
  keys: [resource-0, resource-1]
- name: two-kinds-are-edited
  observed:
    resource-0:
      kind: Thing
      metadata: {annotations: {versioned.fn.crossplane.io/digest: "05eecfda2f46257b124169534e7ee396"}}
      spec: {role: db, size: 1}
    resource-1:
      kind: Other
      metadata: {annotations: {versioned.fn.crossplane.io/digest: "af82c765fabbe973475c5a8720da1041"}}
      spec: {role: cache, size: 1}
  input:
    resources:
    - {base: {apiVersion: example.org/v1, kind: Thing, spec: {role: db, size: 2}}}
    - {base: {apiVersion: example.org/v1, kind: Other, spec: {role: cache, size: 2}}}
  keys: [resource-0, resource-1]
- name: equal-templates-are-edited
  observed:
    resource-0:
      kind: Thing
      metadata: {annotations: {versioned.fn.crossplane.io/digest: "05eecfda2f46257b124169534e7ee396"}}
      spec: {role: db, size: 1}
    resource-1:
      kind: Thing
      metadata: {annotations: {versioned.fn.crossplane.io/digest: "05eecfda2f46257b124169534e7ee396"}}
      spec: {role: db, size: 1}
  input:
    resources:
    - {base: {apiVersion: example.org/v1, kind: Thing, spec: {role: db, size: 2}}}
    - {base: {apiVersion: example.org/v1, kind: Thing, spec: {role: db, size: 3}}}
  keys: [resource-0, resource-1]
- name: inserted-and-edited
  observed:
    resource-0:
      kind: Thing
      metadata: {annotations: {versioned.fn.crossplane.io/digest: "05eecfda2f46257b124169534e7ee396"}}
      spec: {role: db, size: 1}
  input:
    resources:
    - {base: {apiVersion: example.org/v1, kind: Thing, spec: {role: cache, size: 2}}}
    - {base: {apiVersion: example.org/v1, kind: Thing, spec: {role: db, size: 2}}}
  fatal: [more like the new template at resource-1]
- name: appended-and-edited
  observed:
    resource-0:
      kind: Thing
      metadata: {annotations: {versioned.fn.crossplane.io/digest: "05eecfda2f46257b124169534e7ee396"}}
      spec: {role: db, size: 1}
  input:
    resources:
    - {base: {apiVersion: example.org/v1, kind: Thing, spec: {role: db, size: 2}}}
    - {base: {apiVersion: example.org/v1, kind: Thing, spec: {role: cache, size: 2}}}
  keys: [resource-0, resource-1]
- name: named-after-their-keys
  observed:
    resource-0:
      kind: Thing
      metadata: {annotations: {versioned.fn.crossplane.io/digest: "05eecfda2f46257b124169534e7ee396"}}
      spec: {role: db, size: 1}
    resource-1:
      kind: Thing
      metadata: {annotations: {versioned.fn.crossplane.io/digest: "79cce1410fcc581bdf247b2a2a22e6af"}}
      spec: {role: cache, size: 1}
  input:
    resources:
    - {name: resource-1, base: {apiVersion: example.org/v1, kind: Thing, spec: {role: cache, size: 2}}}
    - {name: resource-0, base: {apiVersion: example.org/v1, kind: Thing, spec: {role: db, size: 2}}}
  keys: [resource-0, resource-1]
- name: misspelt-from
  observed: {database: {}}
  input: &moved
    moved: [{from: databse, to: primary}]
    resources: [{name: primary, base: &thing {apiVersion: example.org/v1, kind: Thing}}]
  fatal: ['from "databse", but the resource is called "database"']
- name: a-near-name-of-another-kind
  observed: {database: {kind: Other}}
  input: *moved
  keys: [primary]
- name: a-near-name-after-the-move
  observed: {database: {}, primary: {}}
  input: *moved
  keys: [primary]
- name: a-near-name-beside-a-destination-that-is-off
  observed: {database: {}}
  input: {moved: [{from: databse, to: primary}], resources: [{name: primary, condition: "false", base: *thing}]}
  keys: []
