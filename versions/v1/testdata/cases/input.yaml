# What function-patch-and-transform refuses, or words differently.
- name: native-spellings
  xr: {spec: {size: 2, tags: {a: xr, b: xr}, zones: [b]}}
  observed: {db: {status: {host: db.example.org}}}
  details: {password: hunter2}
  input:
    resources:
    - {name: plain, base: &thing {apiVersion: example.org/v1, kind: Thing}, patches: null}
    - name: db
      base: {apiVersion: example.org/v1, kind: Thing, spec: {tags: {a: base}, zones: [a]}}
      connectionDetails:
      - {fromConnectionSecretKey: password}
      - {name: host, fromFieldPath: status.host}
      - {name: user, value: admin}
      patches:
      - {fromFieldPath: spec.tags, policy: {mergeOptions: {keepMapValues: true}}}
      - {fromFieldPath: spec.zones, policy: {mergeOptions: {appendSlice: true}}}
      - fromFieldPath: spec.size
        transforms:
        - {type: math, math: {multiply: 4}}
        - {type: string, string: {fmt: "%vGi"}}
        - {type: match, match: {patterns: [{literal: 8Gi, result: large}]}}
  want:
    db.spec: {size: large, tags: {a: base, b: xr}, zones: [a, b]}
    details: {password: hunter2, host: db.example.org, user: admin}
- name: all-mistakes-at-once
  input:
    ttl: soon
    resources:
    - name: db
      base: {apiVersion: v1}
      patches:
      - {fromFeildPath: spec.a}
      - {type: FromCompositeFieldpath, fromFieldPath: spec.a}
      - {fromFieldPath: 7}
    - {name: cache, base: *thing, patches: [{type: PatchSet, patchSetName: comon}]}
    patchSets: [{name: common, patches: [{fromFieldPath: spec.a, transforms: [{type: math}]}]}]
  fatal:
  - 'template "db", resources[0].patches[0].fromFeildPath: unknown field; the nearest known one is "fromFieldPath"'
  - the nearest known one is "FromCompositeFieldPath"
  - "resources[0].patches[2].fromFieldPath: must be a string, not the number 7"
  - "resources[0].base: the object has no kind"
  - 'unknown patch set "comon"; the nearest known one is "common"'
  - 'patch set "common", patchSets[0].patches[0].transforms[0]: math is required'
  - '"soon" is not a duration'
  hides: [fromFieldPath is required]
  keys: []
- name: fields-of-v2
  input:
    moved: [{from: a, to: db}]
    patchSets: [{name: inner}, {name: outer, patches: [{type: PatchSet, patchSetName: inner}]}]
    resources:
    - name: db
      base: *thing
      condition: "true"
      forEach: {fromFieldPath: spec.list}
      connectionDetails: [{name: a, value: b, transforms: [{type: string, string: {fmt: "%s"}}]}]
      patches:
      - {type: FromValue, value: 1, toFieldPath: a}
      - {type: FromExpression, expression: "1", toFieldPath: a}
      - {type: FromItemFieldPath, fromFieldPath: key}
      - {fromFieldPath: a, include: {names: [a]}, exclude: {names: [b]}, policy: {onConflict: Keep}}
  fatal:
  - moved needs v2
  - using a patch set in a patch set needs v2
  - condition needs v2
  - forEach needs v2
  - transforms needs v2
  - FromValue needs v2
  - FromExpression needs v2
  - FromItemFieldPath needs v2
  - include needs v2
  - exclude needs v2
  - onConflict needs v2
- name: a-failing-patch-leaves-nothing-half-done
  xr: {spec: {zone: mars}}
  earlier: {other: {}}
  input:
    patchSets: [{name: placement, patches: [{fromFieldPath: spec.zone, transforms: [{type: map, map: {eu: eu-1}}]}]}]
    resources: [{name: fine, base: *thing}, {name: db, base: *thing, patches: [{type: PatchSet, patchSetName: placement}]}]
  fatal: ['template "db", patchSets[0].patches[0]: in patch set "placement": transforms[0]: the map has no entry for the value (the value is "mars")']
  keys: [other]
- name: a-name-from-an-annotation
  observed: {db: {metadata: {annotations: {versioned.fn.crossplane.io/template: db-primary}}}}
  input: {resources: [{name: db-primary, base: *thing}]}
  keys: [db]
  want: {db.metadata: {name: db-1, annotations: {versioned.fn.crossplane.io/template: db-primary}}}
- name: the-digest-of-an-anonymous-template
  input: {resources: [{base: *thing}]}
  keys: [resource-0]
- name: two-anonymous-steps
  earlier: {resource-0: {}}
  input: {resources: [{base: *thing}]}
  fatal: [an earlier step has composed resource-0]
