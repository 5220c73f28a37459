- name: the-items-of-a-loop-have-one-name
  xr: {spec: {zones: [a, b]}}
  input: {resources: [{name: subnet, base: &named {apiVersion: example.org/v1, kind: Thing, metadata: {name: same}}, forEach: {fromFieldPath: spec.zones}}]}
  fatal: ['item "a" of template "subnet" and item "b" of template "subnet" both compose the Thing "same"']
- name: a-name-that-is-made-from-the-xr
  xr: {spec: {zones: [a, b], team: shop}}
  input:
    resources:
    - name: subnet
      base: *named
      forEach: {fromFieldPath: spec.zones}
      patches: [{type: FromExpression, expression: "xr.spec.team + '-' + xr.metadata.name.upperAscii()", toFieldPath: metadata.name}]
  fatal: ['the Thing "shop-APP"']
- name: another-api-version-is-the-same-object
  earlier: {first: {apiVersion: example.org/v2, metadata: {name: same}}}
  input: {resources: [{name: second, base: *named}]}
  fatal: ['resource "first" of an earlier step and template "second" both compose the Thing "same"']
- name: the-name-of-a-resource-that-exists
  observed: {first: {metadata: {name: same}}}
  input: {resources: [{name: first, base: &thing {apiVersion: example.org/v1, kind: Thing}}, {name: second, base: *named}]}
  fatal: ['the Thing "same"']
- name: a-new-name-for-a-resource-that-exists-is-ignored
  observed: {first: {}}
  input:
    resources:
    - {name: first, base: *thing, patches: [{type: FromValue, value: same, toFieldPath: metadata.name}]}
    - {name: second, base: *named}
  keys: [first, second]
- name: different-objects
  input:
    resources:
    - {name: a, base: *named}
    - {name: b, base: {apiVersion: example.org/v1, kind: Other, metadata: {name: same}}}
    - {name: c, base: {apiVersion: other.org/v1, kind: Thing, metadata: {name: same}}}
    - {name: d, base: &elsewhere {<<: *thing, metadata: {name: same, namespace: other}}}
    - {name: e, base: *thing}
    - {name: f, base: *thing}
    - {name: g, base: *named, condition: "false"}
  keys: [a, b, c, d, e, f]
- name: a-namespaced-xr-has-one-namespace
  xr: {metadata: {namespace: shop}}
  input: {resources: [{name: a, base: *named}, {name: b, base: *elsewhere}]}
  fatal: ['the Thing "shop/same"']
- name: a-name-from-a-secret-is-not-shown
  observed: {db: {}}
  details: {password: hunter2}
  input:
    resources:
    - {name: db, base: *thing}
    - name: user
      base: *thing
      forEach: {expression: "['a', 'b']"}
      patches: [{type: FromExpression, expression: string(observed.resources.db.connectionDetails.password), toFieldPath: metadata.name}]
  fatal: [both compose one Thing]
  hides: [hunter2]
- name: the-secret-keeps-keys-whose-source-is-missing
  xr: &modern {spec: {crossplane: {}, zones: [a]}}
  details: {user: new}
  observed:
    db: {}
    # Every value is "old".
    app-connection-secret: &secret
      apiVersion: v1
      kind: Secret
      type: connection.crossplane.io/v1alpha1
      data: {user: b2xk, password: b2xk, host: b2xk, url-a: b2xk, url-b: b2xk, cache: b2xk, removed: b2xk}
  input: &details
    resources:
    - name: db
      base: *thing
      connectionDetails:
      - {fromConnectionSecretKey: user}
      - {fromConnectionSecretKey: password}
      - {name: host, fromFieldPath: status.host}
      - {name: port, fromFieldPath: status.port}
    - {name: node, base: *thing, forEach: {fromFieldPath: spec.zones}, connectionDetails: [{name: url-$(key), fromFieldPath: status.url}]}
    - {name: cache, base: *thing, condition: "false", connectionDetails: [{name: cache, value: x}]}
  want:
    details: {user: new, password: old, host: old, url-a: old}
    app-connection-secret.data: {user: bmV3, password: b2xk, host: b2xk, url-a: b2xk}
- name: the-secret-is-kept-with-no-source-at-all
  xr: *modern
  observed: {app-connection-secret: *secret}
  input: *details
  want: {app-connection-secret.data: {user: b2xk, password: b2xk, host: b2xk, url-a: b2xk}}
- name: the-secret-is-kept-with-no-details
  xr: *modern
  observed: {app-connection-secret: *secret}
  input: &plain {resources: [{name: db, base: *thing}]}
  want: {app-connection-secret.data: {}}
- name: a-secret-that-is-being-deleted-is-not-kept
  xr: *modern
  observed: {app-connection-secret: {<<: *secret, metadata: {deletionTimestamp: "2026-03-04T05:06:07Z"}}}
  input: *plain
  keys: [db]
- name: no-secret-is-created-before-it-has-a-value
  xr: *modern
  input: *details
  keys: [db, node-a]
- name: the-secret-of-an-earlier-step-is-left-alone
  xr: *modern
  observed: {app-connection-secret: *secret}
  earlier: {app-connection-secret: {kind: Secret, data: {theirs: eA==}}}
  input: *plain
  want: {app-connection-secret.data: {theirs: eA==}}
