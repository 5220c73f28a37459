- name: a-dependency-must-exist-first
  input: &settings
    resources:
    - {name: settings, base: &configMap {apiVersion: v1, kind: ConfigMap}}
    - {name: app, dependsOn: [settings], base: &thing {apiVersion: example.org/v1, kind: Thing}}
  keys: [settings]
  warns: ['it waits for "settings"']
- name: depends-on-a-config-map
  observed: {settings: *configMap}
  input: *settings
  keys: [app, settings]
- name: own-checks-come-first
  observed: {settings: *configMap}
  input: {resources: [&checked {name: settings, base: *configMap, readinessChecks: [{type: NonEmpty, fieldPath: data.a}]}]}
  want: {ready.settings: READY_UNSPECIFIED}
- name: a-later-template-does-not-overrule-them
  observed: {settings: {<<: *configMap, status: {conditions: [{type: Ready, status: "True"}]}}}
  input: {resources: [*checked, {name: settings}, {name: settings}]}
  want: {ready.settings: READY_UNSPECIFIED}
- name: unless-it-has-checks
  observed: {settings: *configMap}
  input: {resources: [*checked, {name: settings, readinessChecks: [{type: None}]}]}
  want: {ready.settings: READY_TRUE}
- name: expressions-agree
  observed: {settings: *configMap, web: {apiVersion: apps/v1, kind: Deployment}, db: {}}
  input:
    resources:
    - name: app
      base: *thing
      patches: [{type: FromExpression, expression: "observed.resources.transformMap(name, r, r.ready)", toFieldPath: spec}]
  want: {app.spec: {settings: READY_TRUE, web: READY_FALSE, db: READY_UNSPECIFIED}}
- name: a-status-that-no-condition-has
  input: {resources: [{name: a, base: *thing, readinessChecks: [{type: MatchCondition, matchCondition: {type: Ready, status: "true"}}]}]}
  fatal: ['True, False or Unknown, not "true"']
