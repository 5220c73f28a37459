# Prometheus alert rules. docs/runbook.md says what to do about each. For the Prometheus Operator, this is a PrometheusRule's spec.
#
# The metrics count calls, and Crossplane calls about once a minute for each XR. If your inputs have a ttl of more than two
# minutes, make each [5m] at least twice that ttl, and each "for" longer than the range.
groups:
- name: function-versioned
  rules:
  - alert: RolloutRegressed
    # This fires at once, whereas an XR says Halted only when its window comes. A pause means that someone is on it.
    expr: |
      sum by (composition) (rate(function_versioned_regressed_calls_total[5m])) > 0
      unless on (composition)
      sum by (composition) (rate(function_versioned_rollout_calls_total{reason="Paused"}[5m])) > 0
    for: 10m
    labels: {severity: critical}
    annotations:
      summary: XRs of {{ $labels.composition }} became unhealthy after a move, and have not recovered.
      description: Run function-versioned status --cluster --composition {{ $labels.composition }}
  - alert: RolloutHalted
    expr: sum by (composition) (rate(function_versioned_rollout_calls_total{reason="Halted"}[5m])) > 0
    for: 10m
    labels: {severity: warning}
    annotations:
      summary: XRs of {{ $labels.composition }} are due to move, but the rollout has halted itself.
      description: Run function-versioned status --cluster --composition {{ $labels.composition }}
  - alert: RolloutHurting
    expr: |
      sum by (composition, wave) (rate(function_versioned_rollout_calls_total{reason="RolledOut", health="Unhealthy"}[5m])) > 0
      and on (composition)
      sum by (composition) (rate(function_versioned_rollout_calls_total{reason=~"Awaiting(Wave|Approval|Window|Health)|FinishingSoak|Halted"}[5m])) > 0
    for: 10m
    labels: {severity: critical}
    annotations:
      summary: XRs of {{ $labels.composition }} in the wave {{ $labels.wave }} are unhealthy on the target, and others are still to move.
      description: Run function-versioned status --cluster --composition {{ $labels.composition }}
  - alert: RolloutUnhealthy
    expr: sum by (composition) (rate(function_versioned_rollout_calls_total{health="Unhealthy"}[5m])) > 0
    for: 1h
    labels: {severity: warning}
    annotations:
      summary: XRs of {{ $labels.composition }} have been unhealthy for an hour.
      description: Run function-versioned status --cluster --composition {{ $labels.composition }}
  - alert: RolloutBlocked
    expr: sum by (composition) (rate(function_versioned_rollout_calls_total{reason="Blocked"}[5m])) > 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: XRs of {{ $labels.composition }} are due to move, but the move is blocked.
      description: Run function-versioned status --cluster --composition {{ $labels.composition }} --reason Blocked
  - alert: RolloutLeftPaused
    expr: sum by (composition) (rate(function_versioned_rollout_calls_total{reason="Paused"}[5m])) > 0
    for: 1d
    labels: {severity: info}
    annotations:
      summary: The rollout of {{ $labels.composition }} has been paused for a day.
      description: Once the Composition is fixed, run function-versioned resume {{ $labels.composition }}
  - alert: FunctionDown
    # It needs no name of a scrape job, and also fires if Crossplane cannot reach a function that is up. So does a cluster with no XR.
    expr: absent(sum(rate(function_versioned_calls_total[5m])) > 0)
    for: 5m
    labels: {severity: critical}
    annotations:
      summary: The function answers no calls, so Crossplane applies nothing for its XRs.
      description: Run kubectl get functions, and look at the function's pods.
  - alert: FunctionFatalResults
    expr: sum(rate(function_versioned_fatal_results_total[5m])) > 0
    for: 10m
    labels: {severity: critical}
    annotations:
      summary: Some XRs get a Fatal result, so Crossplane applies nothing for them.
      description: Run function-versioned status --cluster --reason Failing
  - alert: FunctionCallsFailing
    # Every function has the gRPC metric, so the second line keeps only the pods that have one of ours.
    expr: |
      sum by (instance, grpc_code) (rate(grpc_server_handled_total{grpc_method="RunFunction", grpc_code!~"OK|Canceled"}[5m])) > 0
      and on (instance) function_versioned_calls_total
    for: 10m
    labels: {severity: critical}
    annotations:
      summary: Calls to {{ $labels.instance }} end with {{ $labels.grpc_code }}, and get no answer.
      description: Run function-versioned status --cluster to see which XRs are not Synced.
