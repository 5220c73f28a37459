- name: no-match
  xr: &xr {spec: {tier: silver, days: 7, none: 0, one: 1, tags: {a: b}, zones: [a, b]}}
  input:
    resources:
    - name: a
      base: &thing {apiVersion: example.org/v1, kind: Thing, spec: {size: small}}
      patches:
      - fromFieldPath: spec.tier
        toFieldPath: spec.size
        policy: {fromFieldPath: Required}
        transforms:
        - &match {type: match, match: {patterns: &gold [{literal: gold, result: large}]}}
        - {type: string, string: {fmt: "db.%s"}}
      # Crossplane's own converter writes this null for a match that has no fallback.
      - {fromFieldPath: spec.tier, toFieldPath: spec.size, transforms: [{type: match, match: {patterns: *gold, fallbackValue: null}}]}
      - {fromFieldPath: spec.tier, toFieldPath: spec.a, transforms: [{type: match, match: {patterns: *gold, fallbackValue: false}}]}
      - {fromFieldPath: spec.tier, toFieldPath: spec.b, transforms: [{type: match, match: {patterns: *gold, fallbackTo: Input}}]}
      - {fromFieldPath: spec.tier, toFieldPath: spec.c, transforms: [{type: match, match: {patterns: [{literal: silver, result: null}]}}]}
  want: {a.spec: {size: small, a: false, b: silver, c: null}}
- name: no-match-in-a-connection-detail
  observed: {a: {}}
  input: {resources: [{name: a, base: *thing, connectionDetails: [{name: size, value: silver, transforms: [*match]}]}]}
  want: {details: {}}
- name: zero-and-one-to-bool
  xr: *xr
  input:
    resources:
    - name: a
      base: *thing
      patches:
      - {fromFieldPath: spec.none, transforms: &toBool [{type: convert, convert: {toType: bool}}]}
      - {fromFieldPath: spec.one, transforms: *toBool}
  want: {a.spec.none: false, a.spec.one: true}
- name: seven-to-bool
  xr: *xr
  input: {resources: [{name: a, base: *thing, patches: [{fromFieldPath: spec.days, transforms: *toBool}]}]}
  fatal: [only 0 and 1 convert, 'the value is "7"']
- name: an-object-in-a-format
  xr: *xr
  input: {resources: [{name: a, base: *thing, patches: [{fromFieldPath: spec.tags, transforms: [{type: string, string: {fmt: "%v"}}]}]}]}
  fatal: [cannot use an object as text, ToJson]
- name: an-object-in-base64
  xr: *xr
  input:
    resources:
    - {name: a, base: *thing, patches: [{fromFieldPath: spec.tags, transforms: [&base64 {type: string, string: {type: Convert, convert: ToBase64}}]}]}
  fatal: [cannot use an object as text]
- name: null-in-a-joined-list
  input:
    resources:
    - name: a
      base: *thing
      patches: [{type: FromValue, value: [a, null], toFieldPath: a, transforms: [{type: string, string: {type: Join, join: {separator: ","}}}]}]
  fatal: [cannot use null as text]
- name: json-and-lists-are-text
  xr: *xr
  input:
    resources:
    - name: a
      base: *thing
      patches:
      - {fromFieldPath: spec.tags, transforms: [{type: string, string: {type: Convert, convert: ToJson}}, *base64]}
      - {fromFieldPath: spec.zones, transforms: [{type: string, string: {fmt: "%q"}}]}
  want: {a.spec.tags: eyJhIjoiYiJ9, a.spec.zones: '["a" "b"]'}
- name: a-missing-dash-joins-two-patches
  input:
    patchSets: [{name: s, patches: []}]
    resources:
    - name: a
      base: *thing
      patches:
      - {type: PatchSet, patchSetName: s, fromFieldPath: spec.a}
      - {patchSetName: s, fromFieldPath: spec.a}
      - {fromFieldPath: spec.a, toFieldPath: ""}
  fatal: [have no effect on the use of a patch set, "patchSetName needs type: PatchSet", the path is empty]
- name: a-stray-source-on-a-combine-is-harmless
  xr: *xr
  input:
    resources:
    - name: a
      base: *thing
      patches:
      - type: CombineFromComposite
        fromFieldPath: spec.days
        toFieldPath: spec.size
        combine: {strategy: string, string: {fmt: "%s"}, variables: [{fromFieldPath: spec.tier}]}
  want: {a.spec.size: silver}
