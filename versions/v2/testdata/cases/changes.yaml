- name: number-text
  xr: {spec: {whole: 20, big: 25000000, huge: 1.0e+22, small: 0.00000025, flag: true, list: [3000000, x]}}
  input:
    resources:
    - name: db
      base: &thing {apiVersion: example.org/v1, kind: Thing}
      patches:
      - {fromFieldPath: spec.whole, toFieldPath: spec.a, transforms: [{type: string, string: {fmt: "%d %04[1]d %[1]x %.1[1]f %[1]s %5[1]v"}}]}
      - {fromFieldPath: spec.big, toFieldPath: spec.b, transforms: [{type: string, string: {fmt: "%v %[1]s %010[1]v"}}]}
      - {fromFieldPath: spec.huge, toFieldPath: spec.c, transforms: [{type: string, string: {fmt: "%d %[1]v"}}]}
      - {fromFieldPath: spec.small, toFieldPath: spec.d, transforms: [{type: string, string: {fmt: "%v %[1]s"}}]}
      - {fromFieldPath: spec.flag, toFieldPath: spec.e, transforms: [{type: string, string: {fmt: "%s %[1]t"}}]}
      - {fromFieldPath: spec.list, toFieldPath: spec.f, transforms: [{type: string, string: {fmt: "%s"}}]}
      - {fromFieldPath: spec.list, toFieldPath: spec.g, transforms: [{type: string, string: {type: Join, join: {separator: " + "}}}]}
      - {fromFieldPath: spec.big, toFieldPath: spec.h, transforms: [{type: convert, convert: {toType: int}}, {type: string, string: {fmt: "%.1f"}}]}
      - {fromFieldPath: spec.big, toFieldPath: spec.i, transforms: [{type: string, string: {type: TrimSuffix, trim: "000"}}]}
  want:
    db.spec:
      a: "20 0020 14 20.0 20    20"
      b: "25000000 25000000 0025000000"
      c: "10000000000000000000000 10000000000000000000000"
      d: "0.00000025 0.00000025"
      e: "true true"
      f: "[3000000 x]"
      g: "3000000 + x"
      h: "25000000.0"
      i: "25000"
- name: integer-verb-on-a-fraction
  xr: {spec: {size: 1.5}}
  input: {resources: [{name: db, base: *thing, patches: [{fromFieldPath: spec.size, transforms: [{type: string, string: {fmt: "%dGi"}}]}]}]}
  fatal: [the verb %d cannot print a fraction]
- name: text-verb-on-null
  xr: {spec: {size: null}}
  input: {resources: [{name: db, base: *thing, patches: [{fromFieldPath: spec.size, transforms: [{type: string, string: {fmt: "%s"}}]}]}]}
  fatal: [cannot print null]
- name: lone-percent
  xr: {spec: {size: a}}
  input: {resources: [{name: db, base: *thing, patches: [{fromFieldPath: spec.size, transforms: [{type: string, string: {fmt: "%s 100%"}}]}]}]}
  fatal: [does not fit 1 value]
- name: literal-percent-before-a-bang
  xr: {spec: {size: "%!d"}}
  input: {resources: [{name: db, base: *thing, patches: [{fromFieldPath: spec.size, transforms: [{type: string, string: {fmt: "%s 100%%!"}}]}]}]}
  want: {db.spec.size: "%!d 100%!"}
- name: arithmetic
  xr: {spec: {low: -0.5, cpu: 1100m}}
  input:
    resources:
    - name: db
      base: *thing
      patches:
      - {fromFieldPath: spec.low, transforms: [{type: math, math: {type: ClampMin, clampMin: 0}}]}
      - {fromFieldPath: spec.cpu, transforms: [{type: convert, convert: {toType: float64, format: quantity}}]}
  want: {db.spec: {low: 0, cpu: 1.1}}
- name: float-beyond-64-bits
  xr: {spec: {size: 1.0e+19}}
  input: {resources: [{name: db, base: *thing, patches: [{fromFieldPath: spec.size, transforms: [{type: convert, convert: {toType: int}}]}]}]}
  fatal: [64-bit]
- name: lookup-by-text
  xr: {spec: {size: 2000000, port: 80}}
  input:
    resources:
    - name: db
      base: *thing
      patches:
      - {fromFieldPath: spec.size, transforms: [{type: map, map: {"2000000": null}}]}
      - {fromFieldPath: spec.port, transforms: [{type: match, match: {patterns: [{literal: "443", result: tls}], fallbackTo: Input}}]}
  want: {db.spec: {size: null, port: 80}}
- name: paths
  xr: {spec: {zone: a, none: null}}
  observed: {db: {}}
  input:
    resources:
    - name: db
      base: {apiVersion: v1, kind: Thing, metadata: null, spec: {list: null, empty: {}, groups: [{rules: []}, {rules: null}, {rules: [x]}], odd: {"a[0]": 1, "'q'": 1}}}
      patches:
      - {fromFieldPath: spec.zone, toFieldPath: "spec.list[1].zone"}
      - {fromFieldPath: spec.zone, toFieldPath: "spec.empty[*]"}
      - {fromFieldPath: spec.zone, toFieldPath: "spec.groups[*].rules[*]"}
      - {fromFieldPath: spec.zone, toFieldPath: "spec.odd[*]"}
      - {fromFieldPath: "spec.none[0]", toFieldPath: spec.never}
  want:
    db.metadata: {name: db-1}
    db.spec: {list: [null, {zone: a}], empty: {}, groups: [{rules: []}, {rules: null}, {rules: [a]}], odd: {"a[0]": a, "'q'": a}}
- name: merge
  xr: {spec: {options: {deep: {count: 5, flag: true, text: x, none: x}}, count: 5, ports: [{port: 80}, {port: 443}]}}
  environment: {ports: [{port: 80}]}
  input:
    environment: {patches: [{fromFieldPath: spec.ports, toFieldPath: ports, policy: {toFieldPath: AppendArray}}]}
    resources:
    - name: db
      base: {apiVersion: v1, kind: Thing, spec: {count: 0, options: {deep: {count: 0, flag: false, text: "", none: null}}}}
      patches:
      - {fromFieldPath: spec.options, policy: {toFieldPath: MergeObjects}}
      - {fromFieldPath: spec.count, policy: {toFieldPath: MergeObjects}}
  want:
    db.spec: {count: 0, options: {deep: {count: 0, flag: false, text: x, none: x}}}
    environment.ports: [{port: 80}, {port: 443}]
- name: observed-values-are-kept
  xr: {status: {id: old}}
  observed: {db: {spec: {disks: [{key: k1}, {key: k2}], name: a-b}}}
  input:
    resources:
    - name: db
      base: {apiVersion: v1, kind: Thing, spec: {disks: [{key: ""}, {key: ""}, {key: ""}]}}
      patches:
      - {fromFieldPath: spec.key, toFieldPath: "spec.disks[*].key", policy: &required {fromFieldPath: Required}}
      - {type: FromExpression, expression: xr.spec.name, toFieldPath: spec.name, policy: *required}
      - {fromFieldPath: spec.never, policy: *required}
      - {type: ToCompositeFieldPath, fromFieldPath: status.id, policy: *required}
  want: {db.spec: {disks: [{key: k1}, {key: k2}, {key: ""}], name: a-b}, xr.status.id: old}
  warns: [keeps its observed value, the patch is skipped]
- name: later-writes
  observed: {first: {status: {own: mine}}, middle: {status: {id: m}}, last: {status: {id: l}}}
  environment: {ids: {given: g}}
  input:
    resources:
    - name: first
      base: *thing
      condition: "!has(environment.own)"
      patches:
      - {type: FromEnvironmentFieldPath, fromFieldPath: own, toFieldPath: spec.own}
      - {type: ToEnvironmentFieldPath, fromFieldPath: status.own, toFieldPath: own}
      - {type: FromEnvironmentFieldPath, fromFieldPath: ids.middle, toFieldPath: spec.middle}
      - {type: FromExpression, expression: environment.ids, toFieldPath: spec.all}
    - name: middle
      base: *thing
      condition: environment.ids.last == 'l'
      patches: [{type: ToEnvironmentFieldPath, fromFieldPath: status.id, toFieldPath: ids.middle}]
    - {name: last, base: *thing, patches: [{type: ToEnvironmentFieldPath, fromFieldPath: status.id, toFieldPath: ids.last}]}
  want: {first.spec: {middle: m, all: {given: g, middle: m, last: l}}}
- name: readiness
  earlier: {xr: {}, patched: {}, checked: {}}
  observed: {counted: {status: {count: 3}}, blank: {status: {host: null}}, checked: {}}
  input:
    resources:
    - {name: counted, base: *thing, readinessChecks: [{type: MatchInteger, fieldPath: status.count, matchInteger: 3}]}
    - {name: blank, base: *thing, readinessChecks: &hasHost [{type: NonEmpty, fieldPath: status.host}]}
    - {name: patched}
    - {name: checked, readinessChecks: *hasHost}
  want: {ready: {xr: READY_TRUE, counted: READY_TRUE, blank: READY_UNSPECIFIED, patched: READY_TRUE, checked: READY_UNSPECIFIED}}
- name: secret-name-that-is-no-string
  xr: {spec: {crossplane: {}, id: 7}}
  observed: {db: {}}
  input:
    writeConnectionSecretToRef: {patches: [{fromFieldPath: spec.id, toFieldPath: name}]}
    resources: [{name: db, base: *thing, connectionDetails: [{name: user, value: admin}]}]
  fatal: ["writeConnectionSecretToRef.patches[0]", "makes name a number"]
- name: a-secret-by-way-of-the-environment
  observed: {login: {apiVersion: v1, kind: Secret, data: {pin: sesame}}}
  input:
    resources:
    - {name: login, base: *thing, patches: [{type: ToEnvironmentFieldPath, fromFieldPath: data.pin, toFieldPath: pin}]}
    - {name: db, base: *thing, patches: [{type: FromEnvironmentFieldPath, fromFieldPath: pin, transforms: [{type: convert, convert: {toType: int}}]}]}
  fatal: ['template "db"']
  hides: [sesame]
- name: a-secret-in-an-expression
  observed: {login: {}}
  details: {pin: sesame}
  input:
    resources:
    - name: login
      base: *thing
      patches: [{type: FromExpression, expression: "{'a': 1}[string(observed.resources.login.connectionDetails.pin)]", toFieldPath: spec.a}]
  fatal: [withheld]
  hides: [sesame]
- name: a-secret-in-a-detail
  observed: {db: {}}
  details: {pin: sesame}
  input:
    resources: [{name: db, base: *thing, connectionDetails: [{fromConnectionSecretKey: pin, transforms: [{type: map, map: {a: b}}]}]}]
  fatal: ["connectionDetails[0]"]
  hides: [sesame]
- name: dropped-patches
  observed: {db: {status: {id: a}}}
  input: {resources: [{name: db, base: *thing, patches: [{type: ToCompositeFieldPath, fromFieldPath: status.id, toFieldPath: "metadata.labels[id]"}]}]}
  warns: [outside status, 'template "db"', metadata.labels.id]
- name: transforms-on-details
  observed: {db: {status: {port: 5432}}}
  details: {user: admin}
  input:
    resources:
    - name: db
      base: *thing
      connectionDetails:
      - {name: url, fromFieldPath: status.port, transforms: [{type: string, string: {fmt: "db:%d"}}]}
      - {fromConnectionSecretKey: user, transforms: [{type: string, string: {type: Convert, convert: ToUpper}}]}
  want: {details: {url: "db:5432", user: ADMIN}}
- name: nested-sets
  xr: {spec: {a: 1, b: 2}}
  input:
    patchSets:
    - {name: outer, patches: [{fromFieldPath: spec.a, toFieldPath: spec.out}, {type: PatchSet, patchSetName: inner}]}
    - {name: inner, patches: [{fromFieldPath: spec.b, toFieldPath: spec.out}]}
    resources: [{name: db, base: *thing, patches: [{type: PatchSet, patchSetName: outer}]}]
  want: {db.spec.out: 2}
- name: a-cycle-of-sets
  input:
    patchSets: [{name: a, patches: [{type: PatchSet, patchSetName: b}]}, {name: b, patches: [{type: PatchSet, patchSetName: a}]}]
    resources: [{name: db, base: *thing}]
  fatal: [cycle, '"a"', '"b"']
- name: later-writes-to-a-list-and-below-null
  observed: {last: {status: {id: l}}}
  environment: {ids: [given], none: null}
  input:
    resources:
    - {name: first, base: *thing, patches: [{type: FromExpression, expression: "[environment.ids[1], environment.none.id]", toFieldPath: spec.ids}]}
    - name: last
      base: *thing
      patches:
      - {type: ToEnvironmentFieldPath, fromFieldPath: status.id, toFieldPath: "ids[1]"}
      - {type: ToEnvironmentFieldPath, fromFieldPath: status.id, toFieldPath: none.id}
  want: {first.spec.ids: [l, l]}
- name: a-value-on-its-way-to-a-secret
  xr: {spec: {password: sesame}}
  input:
    resources:
    - {name: login, base: {apiVersion: v1, kind: Secret}, patches: [{fromFieldPath: spec.password, toFieldPath: stringData.password, transforms: [{type: map, map: {a: b}}]}]}
  fatal: [no entry]
  hides: [sesame]
