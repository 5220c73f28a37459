- name: the-base-and-equal-values-are-no-conflict
  xr: {spec: {count: 2}}
  input:
    resources:
    - name: db
      base: {apiVersion: v1, kind: Thing, spec: {count: 1, tags: {own: base}}}
      patches:
      - {fromFieldPath: spec.count, policy: &fail {onConflict: Fail}}
      - {type: FromValue, value: 2, toFieldPath: spec.count, policy: *fail}
      - {type: FromValue, value: {a: 1}, toFieldPath: spec.tags, policy: &mergeOrFail {toFieldPath: ForceMergeObjectsAppendArrays, onConflict: Fail}}
      - {type: FromValue, value: {b: 2, own: patch}, toFieldPath: spec.tags, policy: *mergeOrFail}
      - {type: FromValue, value: 3, toFieldPath: spec.tags.c, policy: *fail}
      - {type: FromValue, value: [a], toFieldPath: spec.list}
      - {type: FromValue, value: [b], toFieldPath: spec.list, policy: *mergeOrFail}
  want: {db.spec: {count: 2, tags: {a: 1, b: 2, c: 3, own: patch}, list: [a, b]}}
- name: a-field-within-an-earlier-value
  input:
    resources:
    - name: db
      base: &thing {apiVersion: example.org/v1, kind: Thing}
      patches:
      - {type: FromValue, value: {limits: {cpu: 1}}, toFieldPath: spec}
      - {type: FromValue, value: 2, toFieldPath: spec.limits.cpu, policy: *fail}
  fatal: ["resources[0].patches[1]", "spec.limits.cpu has a different value from resources[0].patches[0]"]
- name: a-value-around-an-earlier-field
  input:
    resources:
    - name: db
      base: *thing
      patches:
      - {type: FromValue, value: 2, toFieldPath: spec.limits.cpu}
      - {type: FromValue, value: {memory: 1}, toFieldPath: spec.limits, policy: {onConflict: Warn}}
  want: {db.spec.limits: {memory: 1}}
  warns: [spec.limits.cpu has a different value]
- name: keep-writes-around-what-it-keeps
  input:
    resources:
    - name: db
      base: *thing
      patches:
      - {type: FromValue, value: own, toFieldPath: spec.tags.team}
      - {type: FromValue, value: {team: set, stage: set}, toFieldPath: spec.tags, policy: {toFieldPath: ForceMergeObjects, onConflict: Keep}}
      - {type: FromValue, value: 2, toFieldPath: spec.limits.cpu}
      - {type: FromValue, value: {cpu: 1, memory: 1}, toFieldPath: spec.limits, policy: {onConflict: Keep}}
      - {type: FromValue, value: none, toFieldPath: spec.limits, policy: {onConflict: Keep}}
  want: {db.spec: {tags: {team: own, stage: set}, limits: {cpu: 2, memory: 1}}}
- name: each-match-of-a-wildcard
  input:
    resources:
    - name: db
      base: {apiVersion: v1, kind: Thing, spec: {nodes: [1, 1]}}
      patches:
      - {type: FromValue, value: 8, toFieldPath: "spec.nodes[1]"}
      - {type: FromValue, value: 6, toFieldPath: "spec.nodes[*]", policy: {onConflict: Keep}}
  want: {db.spec.nodes: [6, 8]}
- name: across-templates
  observed: {a: {}, b: {}}
  input:
    resources:
    - {name: a, base: *thing, patches: &report [{type: ToCompositeFieldPath, fromFieldPath: metadata.name, toFieldPath: status.name, policy: *fail}]}
    - {name: b, base: *thing, patches: *report}
  fatal: ['template "b"', "from resources[0].patches[0]"]
- name: on-the-use-of-a-set
  xr: {metadata: {labels: {tier: gold}}}
  input:
    patchSets:
    - name: fleet
      patches:
      - {type: FromValue, value: set, toFieldPath: spec.a}
      - {type: FromValue, value: set, toFieldPath: spec.b, policy: {onConflict: Overwrite}}
      - {type: FromValue, value: set, toFieldPath: spec.c, exclude: {names: [app]}}
    - {name: others, patches: [{type: FromValue, value: never, toFieldPath: spec.d}]}
    resources:
    - name: db
      base: *thing
      patches:
      - {type: FromValue, value: {a: own, b: own}, toFieldPath: spec}
      - {type: PatchSet, patchSetName: fleet, policy: {onConflict: Keep}, include: {selector: {matchLabels: {tier: gold}}}}
      - {type: PatchSet, patchSetName: others, include: {names: [app]}, exclude: {selector: {matchLabels: {tier: gold}}}}
      - {type: PatchSet, patchSetName: others, condition: "false"}
  want: {db.spec: {a: own, b: set}}
