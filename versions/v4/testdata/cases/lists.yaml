- name: a-gap
  xr: {spec: {standby: b}}
  input: &zones
    resources:
    - name: a
      base: &thing {apiVersion: example.org/v1, kind: Thing}
      patches:
      - &standby {fromFieldPath: spec.standby, toFieldPath: "spec.zones[1]"}
      - &primary {fromFieldPath: spec.primary, toFieldPath: "spec.zones[0]"}
  fatal: ["patches[0]: the list spec.zones has a gap", item 0]
- name: a-gap-where-the-resource-still-has-an-item
  xr: {spec: {standby: b}}
  observed: {a: {spec: {zones: [a, b]}}}
  input: *zones
  fatal: [the list spec.zones has a gap]
- name: filled-by-a-later-patch
  xr: {spec: {primary: a, standby: b}}
  input: *zones
  want: {a.spec.zones: [a, b]}
- name: filled-by-a-later-template
  xr: {spec: {primary: a, standby: b}}
  input: {resources: [{name: a, base: *thing, patches: [*standby]}, {name: a, patches: [*primary]}]}
  want: {a.spec.zones: [a, b]}
- name: a-gap-in-a-nested-list
  xr: {spec: {port: 80}}
  input: {resources: [{name: a, base: *thing, patches: [{fromFieldPath: spec.port, toFieldPath: "spec.rules[0].ports[2].number"}]}]}
  fatal: ["the list spec.rules[0].ports has a gap"]
- name: a-null-that-the-xr-gives
  xr: {spec: {zones: [null, b]}}
  input: {resources: [{name: a, base: *thing, patches: [{fromFieldPath: spec.zones}]}]}
  want: {a.spec.zones: [null, b]}
- name: a-new-resource-waits-for-the-item
  xr: {spec: {standby: b}}
  input: &subnets
    resources:
    - {name: a, base: *thing, patches: [*standby, {fromFieldPath: status.zone, toFieldPath: "spec.zones[0]"}]}
    - {name: source, base: *thing, patches: [{type: ToCompositeFieldPath, fromFieldPath: status.zone}]}
  keys: [source]
  want: {ready.xr: READY_FALSE}
  warns: [the list spec.zones has a gap, nothing is created for it yet]
- name: an-existing-resource-keeps-its-list
  xr: {spec: {standby: c}}
  observed: {a: {spec: {zones: [a, b]}}, source: {status: {zone: a}}}
  input: *subnets
  want: {a.spec.zones: [a, b], xr.status.zone: a}
  warns: [the list keeps its observed value]
- name: or-stays-without-one
  xr: {spec: {standby: c}}
  observed: {a: {}}
  input: *subnets
  want: {a.spec: {}}
  warns: [the list spec.zones has a gap]
- name: the-xrs-status-fills-in-any-order
  observed: {b: {status: {id: two}}}
  input:
    resources:
    - {name: a, base: *thing, patches: [{type: ToCompositeFieldPath, fromFieldPath: status.id, toFieldPath: "status.ids[0]"}]}
    - &second {name: b, base: *thing, patches: [{type: ToCompositeFieldPath, fromFieldPath: status.id, toFieldPath: "status.ids[1]"}]}
  keys: [a, b]
  want: {xr.status.ids: [null, two]}
  warns: [the list status.ids has a gap]
- name: nothing-would-fill-the-xrs-status
  observed: {b: {status: {id: two}}}
  input: {resources: [*second]}
  fatal: [the list status.ids has a gap]
- name: a-kept-list-is-kept-again-after-a-merge
  xr: {spec: {keys: [a, b, c]}, status: {ids: [old]}}
  observed: {item-a: {}, item-b: {status: {ids: [new]}}, item-c: {}}
  input:
    resources:
    - name: item
      forEach: {fromFieldPath: spec.keys}
      base: *thing
      patches: [{type: ToCompositeFieldPath, fromFieldPath: status.ids, policy: {fromFieldPath: Required, toFieldPath: AppendArray}}]
  want: {xr.status.ids: [old]}
  warns: [keeps its observed value]
- name: an-item-is-not-appended-as-an-array
  xr: {spec: {zone: b}}
  input:
    resources:
    - name: a
      base: {kind: Thing, spec: {zones: [a]}}
      patches: [{fromFieldPath: spec.zone, toFieldPath: spec.zones, policy: {toFieldPath: MergeObjectsAppendArrays}}]
  fatal: [the value is a string, use the policy Append]
- name: items-compete
  xr: &items {spec: {keys: [a, b]}}
  observed: &ids {item-a: {status: {id: one, vpc: v}}, item-b: {status: {id: two, vpc: v}}}
  input:
    resources:
    - name: item
      forEach: {fromFieldPath: spec.keys}
      base: *thing
      patches: [{type: ToCompositeFieldPath, fromFieldPath: status.id}]
      connectionDetails: [{name: id, fromFieldPath: status.id}]
  want: {xr.status.id: two, details.id: two}
  warns: ["patches[0]: the loop's items give this different values", "connectionDetails[0]: the loop's items"]
- name: items-agree-or-are-meant-to-compete
  xr: *items
  observed: *ids
  input:
    resources:
    - name: item
      forEach: {fromFieldPath: spec.keys}
      base: *thing
      patches:
      - {type: ToCompositeFieldPath, fromFieldPath: status.vpc}
      - {type: ToCompositeFieldPath, fromFieldPath: status.id, policy: {onConflict: Overwrite}}
      - {type: ToCompositeFieldPath, fromFieldPath: status.id, toFieldPath: "status.ids[$(key)]"}
      connectionDetails: [{name: vpc, fromFieldPath: status.vpc}, {name: $(key), fromFieldPath: status.id}]
  want: {xr.status: {vpc: v, id: two, ids: {a: one, b: two}}}
