# Prometheus alert rules for threadtrace's metrics. monitoring.md explains them.
groups:
  - name: threadtrace
    rules:
      # A textfile outlives its JVM, so the alerts look only at JVMs that still write theirs.
      - record: threadtrace:running
        expr: >
          threadtrace_tracing == 1
          and time() - threadtrace_updated_timestamp_seconds < 120

      # The agent foresees growth in its own threads. The slope also catches other processes and
      # mappings: that of the last half hour, unless the last five minutes say that it has stopped.
      - record: threadtrace:time_to_limit:seconds
        expr: >
          min without (limit, where, unit) (
            threadtrace_time_to_limit_seconds
            or (threadtrace_limit_max - threadtrace_limit_used)
              / (deriv(threadtrace_limit_used{unit="count"}[30m]) > 0)
              and threadtrace_limit_used offset 30m
              and predict_linear(threadtrace_limit_used[5m], 3600) >= threadtrace_limit_max
          )

      # Not memory: a healthy JVM may fill most of its container with heap.
      - alert: ThreadLimitNear
        expr: >
          threadtrace_limit_used{limit!="memory"} / threadtrace_limit_max >= 0.8
          and ignoring (limit, where, unit) threadtrace:running
        labels:
          severity: critical
        annotations:
          summary: >-
            JVM {{ $labels.pid }} on {{ $labels.host }} is at
            {{ $value | humanizePercentage }} of {{ $labels.limit }} ({{ $labels.where }})

      - alert: ThreadLeak
        expr: >
          threadtrace_cause{cause=~"leak|pool-growth"}
          and ignoring (cause, site) threadtrace:running
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: >-
            JVM {{ $labels.pid }} on {{ $labels.host }} has a {{ $labels.cause }} of threads at
            {{ $labels.site }}

      - alert: ThreadLimitWithinAnHour
        expr: threadtrace:time_to_limit:seconds < 3600 and threadtrace:running
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: >-
            JVM {{ $labels.pid }} on {{ $labels.host }} will be unable to create threads in
            {{ $value | humanizeDuration }}

      # Also when the JVM has died of it: the last figures it wrote stay fresh for a while,
      # and a JVM that replaces it tells of the failure, with the label `trace`.
      - alert: ThreadCreationFailed
        expr: >
          (
            threadtrace_failures_total > 0
            unless threadtrace_failures_total == threadtrace_failures_total offset 10m
          )
          and time() - threadtrace_updated_timestamp_seconds < 600
          or time() - threadtrace_earlier_run_failure_timestamp_seconds < 600
        labels:
          severity: critical
        annotations:
          summary: >-
            JVM {{ $labels.pid }} on {{ $labels.host }} has failed to create a thread
            {{ if $labels.trace }}before its restart; see {{ $labels.trace }}{{ else }}{{ $value }} times{{ end }}
