groups:
  - name: empower
    rules:
      # It keeps its last value when the learner is gone, which tells a dead one from a finished one.
      - record: empower:run_unfinished
        expr: max(empower_learner_running) or max(empower:run_unfinished)

      - alert: EmpowerLearnerStalled
        expr: empower:run_unfinished == 1 unless on () sum(rate(empower_learner_updates_total[2m])) > 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: The run is not finished, and the learner has made no update for five minutes.

      - alert: EmpowerActorsSilent
        expr: >-
          empower:run_unfinished == 1
          and on () sum(rate(empower_replay_pacing_wait_seconds_total{waiter="learner"}[1m])) > 0.5
          and on () sum(rate(empower_replay_env_steps_total[1m])) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The learner is waiting for steps, and no actor is sending any.

      # An actor that is held back by the learner's pace counts its waiting, so it is not silent.
      - alert: EmpowerActorSilent
        expr: >-
          (up{job="actor"} unless on (instance)
            rate(empower_actor_env_steps_total[1m]) + rate(empower_actor_replay_wait_seconds_total[1m]) > 0)
          and on () empower:run_unfinished == 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: The actor at {{ $labels.instance }} is neither sending steps nor waiting its turn.

      - alert: EmpowerLossNotFinite
        expr: max by (job) (last_over_time(empower_training_diverged[1h])) == 1
        labels: {severity: critical}
        annotations:
          summary: The {{ $labels.job }} stopped at its last good checkpoint, on a loss that is not finite.

      # A service ends when its disk is full, so this goes by its last reading.
      - alert: EmpowerDiskFull
        expr: >-
          last_over_time(empower_disk_free_bytes[15m]) < 5e9
          and last_over_time(empower_disk_free_bytes[15m]) / last_over_time(empower_disk_size_bytes[15m]) < 0.1
        labels: {severity: critical}
        annotations:
          summary: The disk of the {{ $labels.job }} has {{ $value | humanize1024 }}B left.
