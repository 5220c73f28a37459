- name: values
  xr: {spec: {replicas: 3, ratio: 0.5, tags: {b: 2, a: 1}}}
  environment: {prefix: eu}
  observed: {other: {status: {id: o-1}}}
  earlier: {other: {spec: {size: 2}}}
  input:
    resources:
    - name: db
      base: &thing {apiVersion: example.org/v1, kind: Thing}
      patches:
      - type: FromExpression
        toFieldPath: spec
        expression: |
          {
            'ints': xr.spec.replicas / 2 + desired.resources.other.resource.spec.size,
            'mixed': xr.spec.ratio < xr.spec.replicas,
            'name': '%s-%s'.format([environment.prefix, observed.composite.resource.metadata.name]).upperAscii(),
            'id': observed.resources.other.resource.status.id,
            'context': context['apiextensions.crossplane.io/environment'].prefix,
            'keys': xr.spec.tags.map(k, k) + {'z': 1, 'y': 2, 'x': 3}.map(k, k),
            'default': xr.spec.?size.orValue('small'),
            'equal': xr.spec.tags == {'a': 1, 'b': 2} && {'a': 1, 'b': 2} == xr.spec.tags,
            'shadow': [1].map(item, item + 1),
            'time': timestamp('2027-01-01T00:00:00Z') + duration('1h'),
            'text': ['a', 'b', 'a'].distinct().join('.').replace('.', '-'),
          }
      - {type: FromValue, value: null, toFieldPath: spec.nothing}
      - {type: FromValue, value: false, toFieldPath: spec.flag}
  want:
    db.spec:
      {ints: 3, mixed: true, name: EU-APP, id: o-1, context: eu, keys: [a, b, x, "y", z], default: small, equal: true,
       shadow: [2], time: "2027-01-01T01:00:00Z", text: a-b, nothing: null, flag: false}
- name: conditions
  xr: {spec: {cache: false, backup: true}}
  observed: {cache: {}}
  input:
    resources:
    - {name: cache, base: *thing, condition: xr.spec.cache}
    - {name: cache, patches: [{fromFieldPath: spec.cache}]}
    - name: backup
      base: *thing
      condition: xr.spec.backup
      patches:
      - {type: FromValue, value: 1, toFieldPath: spec.a, condition: xr.spec.backup}
      - {type: FromValue, value: 1, toFieldPath: spec.b, condition: xr.spec.cache}
      - {type: FromValue, value: 1, toFieldPath: spec.c, condition: xr.spec.absent}
      - {type: FromExpression, expression: "xr.spec.absent[0]", toFieldPath: spec.d}
      - {type: FromExpression, expression: "xr.spec.?absent", toFieldPath: spec.e}
  keys: [backup]
  want: {backup.spec: {a: 1}, ready.xr: READY_UNSPECIFIED}
- name: a-missing-field-holds-back-a-new-resource
  input: {resources: [{name: db, base: *thing, condition: xr.spec.enabled}]}
  keys: []
  want: {ready.xr: READY_FALSE}
  warns: ['template "db"', nothing is created]
- name: a-missing-field-never-deletes
  observed: {db: {}}
  xr: {spec: {}}
  input: {resources: [{name: db, base: *thing, condition: xr.spec.enabled}]}
  fatal: ["resources[0].condition", enabled]
- name: null-never-deletes
  observed: {db: {}}
  xr: {spec: {enabled: null}}
  input: {resources: [{name: db, base: *thing, condition: xr.spec.enabled}]}
  fatal: ["null"]
- name: a-failure-is-not-a-missing-field
  xr: {spec: {count: 0}}
  input: {resources: [{name: db, base: *thing, condition: "!has(xr.spec.absent) && 1 / xr.spec.count > 0"}]}
  fatal: [division by zero]
- name: a-failed-lookup-is-not-a-missing-field
  xr: {spec: {size: huge}}
  input: {resources: [{name: db, base: *thing, patches: [{type: FromExpression, expression: "{'small': 1}[xr.spec.size]", toFieldPath: spec.cpu}]}]}
  fatal: [huge]
- name: a-condition-that-is-text
  xr: {spec: {enabled: "false"}}
  input: {resources: [{name: db, base: *thing, condition: xr.spec.enabled}]}
  fatal: [a string, not true or false]
- name: a-required-condition
  input:
    resources: [{name: db, base: *thing, patches: [{type: FromValue, value: 1, toFieldPath: a, condition: xr.spec.flag, policy: {fromFieldPath: Required}}]}]
  keys: []
  warns: [in its condition]
- name: mistakes
  input:
    resources:
    - name: db
      base: *thing
      condition: "1 + 1"
      patches:
      - {type: FromExpression, expression: "xr.spec.(", toFieldPath: a}
      - {type: FromExpression, expression: "rx.spec", toFieldPath: a}
      - {type: FromExpression, expression: "item.key", toFieldPath: a}
      - {fromFieldPath: spec.a, toFieldPath: "spec[$(key)]"}
      - {type: FromValue, toFieldPath: a}
      - {value: 1, fromFieldPath: a}
      - {fromFieldPath: a, condition: ""}
      - {fromFieldPath: a, include: {}, policy: {onConflict: Kep}}
  fatal:
  - gives int, not true or false
  - "patches[0].expression: Syntax error"
  - "undeclared reference to 'rx'"
  - "patches[2]: item,"
  - "patches[3]: item,"
  - value is required
  - "value needs type: FromValue"
  - the expression is empty
  - the filter is empty
  - '"Kep"'
