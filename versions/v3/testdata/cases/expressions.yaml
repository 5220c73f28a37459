- name: values
  xr:
    spec: {whole: 2, half: 0.5, tags: {b: x, a: z}, zones: [a, b]}
    status: {conditions: [{type: Ready, status: "False"}]}
  observed:
    up: {status: {conditions: [{type: Ready, status: "True"}]}}
    down: {status: {conditions: [{type: Ready, status: "False"}]}}
    new: {}
  earlier: {down: {}}
  input:
    resources:
    - name: db
      base: &thing {apiVersion: example.org/v1, kind: Thing}
      patches:
      - type: FromExpression
        toFieldPath: spec
        expression: |
          {
            'mixed': [xr.spec.whole * 1.5, xr.spec.half + 1, xr.spec.whole - xr.spec.half, 1 / 4.0, 5 / xr.spec.whole],
            'ready': observed.resources.transformMap(name, r, r.ready).merge({'xr': observed.composite.ready}),
            'desired': desired.resources.down.ready,
            'tags': xr.spec.tags.merge({'a': 1}).transformList(k, v, k + '=' + string(v)),
            'indexes': xr.spec.zones.transformMapEntry(i, zone, {zone: i}),
            'optionals': xr.spec.?unset == optional.none() && xr.spec.?whole.orValue(0) == 2,
          }
  want:
    db.spec:
      mixed: [3, 1.5, 1.5, 0.25, 2]
      ready: {up: READY_TRUE, down: READY_FALSE, new: READY_UNSPECIFIED, xr: READY_FALSE}
      desired: READY_TRUE
      tags: [a=1, b=x]
      indexes: {a: 0, b: 1}
      optionals: true
- name: an-optional-compared-with-null-deletes-nothing
  observed: {topic: {}}
  input: {resources: [{name: topic, base: *thing, condition: "xr.spec.?ownTopic == null"}]}
  fatal: ["resources[0].condition: an optional is compared with a plain value or null (line 1, column 19", use hasValue()]
