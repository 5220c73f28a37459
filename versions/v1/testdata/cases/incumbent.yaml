# What function-patch-and-transform does, intended or not.
- name: declared-order
  xr: {spec: {size: large, zone: b}}
  environment: {size: small, zone: a, tier: gold}
  input:
    patchSets:
    - name: defaults
      patches:
      - {type: FromEnvironmentFieldPath, fromFieldPath: size, toFieldPath: spec.size}
      - {type: FromEnvironmentFieldPath, fromFieldPath: tier, toFieldPath: spec.tier}
    resources:
    - name: db
      base: &thing {apiVersion: example.org/v1, kind: Thing}
      patches:
      - {fromFieldPath: spec.zone}
      - {type: PatchSet, patchSetName: defaults}
      - {fromFieldPath: spec.size}
      - {fromFieldPath: spec.tier}
      - {type: FromEnvironmentFieldPath, fromFieldPath: zone, toFieldPath: spec.zone}
  want: {db.spec: {size: large, tier: gold, zone: a}}
- name: environment-carries-a-value-to-the-next-template
  observed: {net: {status: {id: 7}}}
  environment: {count: 3}
  input:
    resources:
    - name: before
      base: *thing
      patches:
      - {type: FromEnvironmentFieldPath, fromFieldPath: id, toFieldPath: spec.id}
      - {type: FromEnvironmentFieldPath, fromFieldPath: count, toFieldPath: spec.count, transforms: &digits [{type: string, string: {type: Format, fmt: "%d"}}]}
    - {name: net, base: *thing, patches: [{type: ToEnvironmentFieldPath, fromFieldPath: status.id, toFieldPath: id}]}
    - name: after
      base: *thing
      patches:
      - {type: FromEnvironmentFieldPath, fromFieldPath: id, toFieldPath: spec.id}
      - {type: FromEnvironmentFieldPath, fromFieldPath: count, toFieldPath: spec.count, transforms: *digits}
  want: {before.spec: {count: "%!d(float64=3)"}, after.spec: {id: 7, count: "3"}, environment.kind: Environment}
- name: environment-patches
  xr: {spec: {team: blue, stage: dev}}
  environment: {region: eu}
  input:
    ttl: 5m
    environment:
      patches:
      - {fromFieldPath: spec.team, toFieldPath: team}
      - {fromFieldPath: spec.absent, toFieldPath: absent}
      - {type: ToCompositeFieldPath, fromFieldPath: region, toFieldPath: status.region}
      - type: CombineToComposite
        toFieldPath: status.id
        combine: {strategy: string, string: {fmt: "%s.%s"}, variables: [{fromFieldPath: team}, {fromFieldPath: region}]}
  want: {xr.status: {region: eu, id: blue.eu}, environment.team: blue, environment.absent: (absent)}
- name: required-environment-patch
  input: {environment: {patches: [{fromFieldPath: spec.team, toFieldPath: team, policy: {fromFieldPath: Required}}]}}
  fatal: ["environment.patches[0]", spec.team is not set]
- name: base-arrives-as-written
  input:
    resources:
    - {name: db, base: {apiVersion: v1, kind: Thing, spec: &blanks {a: false, b: 0, c: "", d: null, e: [], f: {}, g: 0.5}}}
  want: {db.spec: *blanks}
- name: required-source
  observed: {old: {spec: {id: kept-by-v2}}}
  input:
    resources:
    - {name: new, base: *thing, patches: &needsID [{fromFieldPath: status.id, toFieldPath: spec.id, policy: {fromFieldPath: Required}}]}
    - {name: old, base: *thing, patches: *needsID}
  keys: [old]
  want: {old.spec: (absent), ready.xr: READY_FALSE}
  warns: ['template "new"', nothing is created for it yet, the patch is skipped]
- name: text-faults
  xr: {spec: {million: 1000000, list: [x, 2.5], cpu: 300m, half: 3.5}}
  input:
    resources:
    - name: db
      base: *thing
      patches:
      - {fromFieldPath: spec.million, transforms: [{type: string, string: {type: Format, fmt: "%v"}}]}
      - {fromFieldPath: spec.list, transforms: [{type: string, string: {type: Join, join: {separator: " + "}}}]}
      - {fromFieldPath: spec.cpu, transforms: [{type: convert, convert: {toType: float64, format: quantity}}, {type: math, math: {type: Multiply, multiply: 2}}]}
      - {fromFieldPath: spec.half, transforms: [{type: math, math: {type: ClampMax, clampMax: 3}}]}
  want: {db.spec: {million: "1e+06", list: "x + 2.5 +", cpu: 0.6, half: 3.5}}
- name: bytes-that-are-not-text
  xr: {spec: {blob: //8=}}
  input:
    resources:
    - {name: db, base: *thing, patches: [{fromFieldPath: spec.blob, transforms: [{type: string, string: {type: Convert, convert: FromBase64}}]}]}
  want: {db.spec.blob: "\uFFFD\uFFFD"}
- name: appending-nothing-to-nothing-gives-null
  xr: {spec: {list: []}}
  input:
    resources:
    - name: db
      base: {apiVersion: v1, kind: Thing, spec: {list: []}}
      patches: [{fromFieldPath: spec.list, policy: {toFieldPath: AppendArray}}]
  want: {db.spec: {list: null}}
- name: appending-a-combine-repeats-numbers
  xr: {spec: {port: 443}}
  input:
    resources:
    - name: db
      base: {apiVersion: v1, kind: Thing, spec: {ports: [443, a]}}
      patches:
      - type: CombineFromComposite
        toFieldPath: spec.ports
        combine: {strategy: string, string: {fmt: '[%v, "a"]'}, variables: [{fromFieldPath: spec.port}]}
        transforms: [{type: convert, convert: {toType: array, format: json}}]
        policy: {toFieldPath: AppendArray}
  want: {db.spec.ports: [443, a, 443]}
- name: an-empty-policy-is-unknown
  input: {resources: [{name: db, base: *thing, patches: [{fromFieldPath: spec.a, policy: {toFieldPath: ""}}]}]}
  fatal: [policy.toFieldPath]
- name: mistakes-that-are-never-reached
  input:
    resources:
    - name: db
      base: *thing
      readinessChecks: [{type: MatchCondition}]
      patches:
      - {fromFieldPath: spec.absent, toFieldPath: a..b, transforms: [{type: string, string: {type: Convert, convert: ToMorse}}]}
      - type: CombineFromComposite
        toFieldPath: spec.out
        combine: {strategy: string, string: {fmt: "%s"}, variables: [{fromFieldPath: spec.absent}]}
        transforms: [{type: unknown}]
  keys: [db]
- name: wildcard-over-null-is-a-missing-source
  xr: {spec: {zone: a}}
  input:
    resources:
    - {name: db, base: {apiVersion: v1, kind: Thing, spec: {rules: null}}, patches: [{fromFieldPath: spec.zone, toFieldPath: "spec.rules[*]"}]}
  want: {db.spec: {rules: null}}
- name: one-malformed-condition-spoils-all
  observed:
    good: {status: {conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-01-02T03:04:05Z"}]}}
    bad: {status: {conditions: [{type: Ready, status: "True"}, {type: Other, lastTransitionTime: yesterday}]}}
  input: {resources: [{name: good, base: *thing}, {name: bad, base: *thing}]}
  want: {ready.good: READY_TRUE, ready.bad: READY_UNSPECIFIED}
- name: secret-patch-with-no-string-type-is-passed-over
  xr: {metadata: {namespace: team}, spec: {crossplane: {}, stage: dev}}
  observed: {db: {status: {port: 5432}}}
  details: {password: hunter2}
  input:
    writeConnectionSecretToRef:
      patches:
      - {fromFieldPath: spec.stage, toFieldPath: name, transforms: [{type: string, string: {fmt: "%s-db"}}]}
      - {fromFieldPath: spec.stage, toFieldPath: namespace}
    resources:
    - name: db
      base: *thing
      connectionDetails:
      - {name: password, type: FromConnectionSecretKey, fromConnectionSecretKey: password}
      - {name: port, type: FromFieldPath, fromFieldPath: status.port}
  want:
    details: {password: hunter2, port: "5432"}
    app-connection-secret.metadata: {name: app-connection, namespace: dev}
- name: a-removed-template-that-looks-anonymous
  observed: {resource-0: {}, resource-1: {}}
  input: {resources: [{name: resource-1, base: *thing}, {name: db, base: *thing}]}
  keys: [db, resource-1]
