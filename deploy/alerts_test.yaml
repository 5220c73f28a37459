# Tests of alerts.yaml. Run them with: hack/check.sh alerts
rule_files: [alerts.yaml]
evaluation_interval: 1m
tests:
# Only db is hurting: cache has nobody left to move, queue is healthy, and the canary of dns recovers.
- interval: 1m
  input_series:
  - series: 'function_versioned_rollout_calls_total{composition="db", wave="canary", reason="RolledOut", health="Unhealthy"}'
    values: 0+1x70
  - series: 'function_versioned_rollout_calls_total{composition="db", wave="rest", reason="AwaitingHealth", health="Healthy"}'
    values: 0+9x70
  - series: 'function_versioned_rollout_calls_total{composition="cache", wave="canary", reason="RolledOut", health="Unhealthy"}'
    values: 0+1x30 30+0x39
  - series: 'function_versioned_rollout_calls_total{composition="queue", wave="canary", reason="RolledOut", health="Healthy"}'
    values: 0+1x70
  - series: 'function_versioned_rollout_calls_total{composition="queue", wave="rest", reason="AwaitingWindow", health="Healthy"}'
    values: 0+9x70
  - series: 'function_versioned_rollout_calls_total{composition="dns", wave="canary", reason="RolledOut", health="Unhealthy"}'
    values: 0+1x3 3+0x66
  - series: 'function_versioned_rollout_calls_total{composition="dns", wave="rest", reason="AwaitingHealth", health="Healthy"}'
    values: 0+9x70
  alert_rule_test:
  - {eval_time: 9m, alertname: RolloutHurting, exp_alerts: []}
  - eval_time: 12m
    alertname: RolloutHurting
    exp_alerts:
    - exp_labels: {composition: db, wave: canary, severity: critical}
      exp_annotations:
        summary: XRs of db in the wave canary are unhealthy on the target, and others are still to move.
        description: Run function-versioned status --cluster --composition db
  - {eval_time: 55m, alertname: RolloutUnhealthy, exp_alerts: []}
  - eval_time: 65m
    alertname: RolloutUnhealthy
    exp_alerts:
    - exp_labels: {composition: db, severity: warning}
      exp_annotations:
        summary: XRs of db have been unhealthy for an hour.
        description: Run function-versioned status --cluster --composition db
  - {eval_time: 65m, alertname: RolloutBlocked, exp_alerts: []}
  - {eval_time: 65m, alertname: FunctionFatalResults, exp_alerts: []}
# The alert goes on through a restart of the function, and ends once the XR has moved.
- interval: 1m
  input_series:
  - series: 'function_versioned_rollout_calls_total{composition="db", wave="rest", reason="Blocked", health=""}'
    values: 0+1x10 1+1x19 20+0x20
  alert_rule_test:
  - eval_time: 20m
    alertname: RolloutBlocked
    exp_alerts:
    - exp_labels: {composition: db, severity: warning}
      exp_annotations:
        summary: XRs of db are due to move, but the move is blocked.
        description: Run function-versioned status --cluster --composition db --reason Blocked
  - {eval_time: 40m, alertname: RolloutBlocked, exp_alerts: []}
# A paused rollout pages nobody, even with an unhealthy canary, but it is not forgotten.
- interval: 1m
  input_series:
  - series: 'function_versioned_rollout_calls_total{composition="db", wave="canary", reason="RolledOut", health="Unhealthy"}'
    values: 0+1x1500
  - series: 'function_versioned_rollout_calls_total{composition="db", wave="rest", reason="Paused", health="Healthy"}'
    values: 0+9x1500
  alert_rule_test:
  - {eval_time: 1h, alertname: RolloutHurting, exp_alerts: []}
  - {eval_time: 23h, alertname: RolloutLeftPaused, exp_alerts: []}
  - eval_time: 25h
    alertname: RolloutLeftPaused
    exp_alerts:
    - exp_labels: {composition: db, severity: info}
      exp_annotations:
        summary: The rollout of db has been paused for a day.
        description: Once the Composition is fixed, run function-versioned resume db
# The failed calls of another function are not ours.
- interval: 1m
  input_series:
  - series: 'function_versioned_fatal_results_total{instance="ours", version="v2"}'
    values: 0+1x20
  - series: 'function_versioned_calls_total{instance="ours", version="v2", reason="Input"}'
    values: 0+9x20
  - series: 'grpc_server_handled_total{instance="ours", grpc_method="RunFunction", grpc_code="OK"}'
    values: 0+9x20
  - series: 'grpc_server_handled_total{instance="ours", grpc_method="RunFunction", grpc_code="ResourceExhausted"}'
    values: 0+1x20
  - series: 'grpc_server_handled_total{instance="other", grpc_method="RunFunction", grpc_code="Internal"}'
    values: 0+1x20
  alert_rule_test:
  - eval_time: 15m
    alertname: FunctionFatalResults
    exp_alerts:
    - exp_labels: {severity: critical}
      exp_annotations:
        summary: Some XRs get a Fatal result, so Crossplane applies nothing for them.
        description: Run function-versioned status --cluster --reason Failing
  - eval_time: 15m
    alertname: FunctionCallsFailing
    exp_alerts:
    - exp_labels: {instance: ours, grpc_code: ResourceExhausted, severity: critical}
      exp_annotations:
        summary: Calls to ours end with ResourceExhausted, and get no answer.
        description: Run function-versioned status --cluster to see which XRs are not Synced.
# db halts, and is fixed after half an hour. A moment's fault in dns pages nobody, nor does cache, which someone has paused.
- interval: 1m
  input_series:
  - series: 'function_versioned_regressed_calls_total{composition="db", wave="rest"}'
    values: 0+1x30 30+0x20
  - series: 'function_versioned_rollout_calls_total{composition="db", wave="rest", reason="Halted", health="Healthy"}'
    values: 0+9x30 270+0x20
  - series: 'function_versioned_regressed_calls_total{composition="dns", wave="rest"}'
    values: 0+1x2 2+0x48
  - series: 'function_versioned_regressed_calls_total{composition="cache", wave="rest"}'
    values: 0+1x50
  - series: 'function_versioned_rollout_calls_total{composition="cache", wave="rest", reason="Paused", health="Healthy"}'
    values: 0+9x50
  alert_rule_test:
  - eval_time: 12m
    alertname: RolloutRegressed
    exp_alerts:
    - exp_labels: {composition: db, severity: critical}
      exp_annotations:
        summary: XRs of db became unhealthy after a move, and have not recovered.
        description: Run function-versioned status --cluster --composition db
  - eval_time: 12m
    alertname: RolloutHalted
    exp_alerts:
    - exp_labels: {composition: db, severity: warning}
      exp_annotations:
        summary: XRs of db are due to move, but the rollout has halted itself.
        description: Run function-versioned status --cluster --composition db
  - {eval_time: 40m, alertname: RolloutRegressed, exp_alerts: []}
  - {eval_time: 40m, alertname: RolloutHalted, exp_alerts: []}
# One pod takes over from another. Then it gets no calls for a while, and in the end it goes too.
- interval: 1m
  input_series:
  - series: 'function_versioned_calls_total{instance="first", version="v2", reason="Input"}'
    values: 0+9x10 stale
  - series: 'function_versioned_calls_total{instance="second", version="v2", reason="Input"}'
    values: _x12 0+9x18 162+0x19 171+9x10 stale
  alert_rule_test:
  - {eval_time: 20m, alertname: FunctionDown, exp_alerts: []}
  - eval_time: 45m
    alertname: FunctionDown
    exp_alerts: &down
    - exp_labels: {severity: critical}
      exp_annotations:
        summary: The function answers no calls, so Crossplane applies nothing for its XRs.
        description: Run kubectl get functions, and look at the function's pods.
  - {eval_time: 58m, alertname: FunctionDown, exp_alerts: []}
  - {eval_time: 75m, alertname: FunctionDown, exp_alerts: *down}
