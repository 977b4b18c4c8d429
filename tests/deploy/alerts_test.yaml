rule_files: [../../deploy/monitoring/prometheus/alerts.yaml]
evaluation_interval: 15s

# Sixteen samples make four minutes.
tests:
  - name: a healthy run, whose actor mostly waits its turn, and which then finishes and exits
    interval: 15s
    input_series:
      - {series: empower_learner_running, values: 1x40 0x2 stale}
      - {series: empower_learner_updates_total, values: 0+100x42 stale}
      - {series: empower_replay_env_steps_total, values: 0x20 200x100}
      - {series: 'empower_replay_pacing_wait_seconds_total{waiter="learner"}', values: 0x120}
      - {series: 'up{job="actor",instance="a"}', values: 1x40 0x10}
      - {series: 'empower_actor_env_steps_total{job="actor",instance="a"}', values: 0x20 200x20}
      - {series: 'empower_actor_replay_wait_seconds_total{job="actor",instance="a"}', values: 0+14x40}
      - {series: 'empower_training_diverged{job="learner"}', values: _x40 0x2}
      - {series: 'empower_disk_free_bytes{job="replay"}', values: 8e9x120}
      - {series: 'empower_disk_size_bytes{job="replay"}', values: 1e12x120}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[30m])', eval_time: 30m, exp_samples: []}

  - name: the learner dies, and much later returns
    interval: 15s
    input_series:
      - {series: empower_learner_running, values: 1x16 stale _x222 1x20}
      - {series: empower_learner_updates_total, values: 0+100x16 stale _x222 1500+100x20}
    alert_rule_test:
      - {alertname: EmpowerLearnerStalled, eval_time: 6m}
      - alertname: EmpowerLearnerStalled
        eval_time: 10m
        exp_alerts: &stalled
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The run is not finished, and the learner has made no update for five minutes.
      - {alertname: EmpowerLearnerStalled, eval_time: 55m, exp_alerts: *stalled}
      - {alertname: EmpowerLearnerStalled, eval_time: 63m}

  - name: one actor freezes, and then the other hangs
    interval: 15s
    input_series:
      - {series: empower_learner_running, values: 1x80}
      - {series: empower_replay_env_steps_total, values: 0+200x40 8000x40}
      - {series: 'empower_replay_pacing_wait_seconds_total{waiter="learner"}', values: 0x40 0+15x40}
      - {series: 'up{job="actor",instance="a"}', values: 1x16 0x64}
      - {series: 'empower_actor_env_steps_total{job="actor",instance="a"}', values: 0+100x16 stale}
      - {series: 'empower_actor_replay_wait_seconds_total{job="actor",instance="a"}', values: 0x16 stale}
      - {series: 'up{job="actor",instance="b"}', values: 1x80}
      - {series: 'empower_actor_env_steps_total{job="actor",instance="b"}', values: 0+100x40 4000x40}
      - {series: 'empower_actor_replay_wait_seconds_total{job="actor",instance="b"}', values: 0x80}
    alert_rule_test:
      - {alertname: EmpowerActorsSilent, eval_time: 9m}
      - alertname: EmpowerActorSilent
        eval_time: 9m
        exp_alerts:
          - &a
            exp_labels: {severity: warning, job: actor, instance: a}
            exp_annotations: {summary: The actor at a is neither sending steps nor waiting its turn.}
      - alertname: EmpowerActorSilent
        eval_time: 15m
        exp_alerts:
          - *a
          - exp_labels: {severity: warning, job: actor, instance: b}
            exp_annotations: {summary: The actor at b is neither sending steps nor waiting its turn.}
      - alertname: EmpowerActorsSilent
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "The learner is waiting for steps, and no actor is sending any."}

  - name: a service reports a divergence or a full disk, and exits
    interval: 15s
    input_series:
      - {series: 'empower_training_diverged{job="learner"}', values: _x16 1x2 stale}
      - {series: 'empower_disk_free_bytes{job="replay"}', values: 5e9x15 1048576 stale}
      - {series: 'empower_disk_size_bytes{job="replay"}', values: 1e10x16 stale}
    alert_rule_test:
      - {alertname: EmpowerLossNotFinite, eval_time: 3m}
      - {alertname: EmpowerDiskFull, eval_time: 3m}
      - alertname: EmpowerLossNotFinite
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: critical, job: learner}
            exp_annotations:
              summary: The learner stopped at its last good checkpoint, on a loss that is not finite.
      - alertname: EmpowerDiskFull
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: critical, job: replay}
            exp_annotations: {summary: The disk of the replay has 1MiB left.}
