# promtool's tests of docs/alerts.yml. A sample is written each minute, from time 0.
rule_files: [../../docs/alerts.yml]
evaluation_interval: 1m

tests:
  - name: a running JVM near a limit alerts, but not one that exited, was killed or only uses memory
    interval: 1m
    input_series:
      - {series: 'threadtrace_tracing{pid="1",host="a"}', values: 1x20}
      - {series: 'threadtrace_updated_timestamp_seconds{pid="1",host="a"}', values: 0+60x20}
      - {series: 'threadtrace_limit_used{pid="1",host="a",limit="cgroup-pids",where="/pod",unit="count"}', values: 790x5 850x14}
      - {series: 'threadtrace_limit_max{pid="1",host="a",limit="cgroup-pids",where="/pod",unit="count"}', values: 1000x20}
      - {series: 'threadtrace_limit_used{pid="1",host="a",limit="memory",where="/pod",unit="bytes"}', values: 900x20}
      - {series: 'threadtrace_limit_max{pid="1",host="a",limit="memory",where="/pod",unit="bytes"}', values: 1000x20}
      - {series: 'threadtrace_tracing{pid="exited"}', values: 0x20}
      - {series: 'threadtrace_updated_timestamp_seconds{pid="exited"}', values: 0+60x20}
      - {series: 'threadtrace_limit_used{pid="exited",limit="cgroup-pids"}', values: 999x20}
      - {series: 'threadtrace_limit_max{pid="exited",limit="cgroup-pids"}', values: 1000x20}
      - {series: 'threadtrace_tracing{pid="killed"}', values: 1x20}
      - {series: 'threadtrace_updated_timestamp_seconds{pid="killed"}', values: 0x20}
      - {series: 'threadtrace_limit_used{pid="killed",limit="cgroup-pids"}', values: 999x20}
      - {series: 'threadtrace_limit_max{pid="killed",limit="cgroup-pids"}', values: 1000x20}
      - {series: 'threadtrace_time_to_limit_seconds{pid="killed"}', values: 5x20}
    alert_rule_test:
      - {alertname: ThreadLimitNear, eval_time: 5m}
      - {alertname: ThreadLimitWithinAnHour, eval_time: 10m}
      - alertname: ThreadLimitNear
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, pid: "1", host: a, limit: cgroup-pids, where: /pod, unit: count}
            exp_annotations: {summary: JVM 1 on a is at 85% of cgroup-pids (/pod)}

  - name: the agent's forecast alerts once it has been under an hour for five minutes
    interval: 1m
    input_series:
      - {series: 'threadtrace_tracing{pid="1",host="a"}', values: 1x20}
      - {series: 'threadtrace_updated_timestamp_seconds{pid="1",host="a"}', values: 0+60x20}
      - {series: 'threadtrace_time_to_limit_seconds{pid="1",host="a"}', values: 3900-60x20}
    alert_rule_test:
      - {alertname: ThreadLimitWithinAnHour, eval_time: 10m}
      - alertname: ThreadLimitWithinAnHour
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, pid: "1", host: a}
            exp_annotations: {summary: JVM 1 on a will be unable to create threads in 54m 0s}

  - name: steady growth outside the JVM alerts, and a start-up or a single step does not
    interval: 1m
    input_series:
      - {series: 'threadtrace_tracing{pid="1",host="a"}', values: 1x70}
      - {series: 'threadtrace_updated_timestamp_seconds{pid="1",host="a"}', values: 0+60x70}
      - {series: 'threadtrace_limit_used{pid="1",host="a",limit="rlimit-nproc",unit="count"}', values: 100+10x70}
      - {series: 'threadtrace_limit_max{pid="1",host="a",limit="rlimit-nproc",unit="count"}', values: 1005x70}
      - {series: 'threadtrace_tracing{pid="2"}', values: 1x70}
      - {series: 'threadtrace_updated_timestamp_seconds{pid="2"}', values: 0+60x70}
      - {series: 'threadtrace_limit_used{pid="2",limit="rlimit-nproc",unit="count"}', values: 20+30x8 260x31 700x30}
      - {series: 'threadtrace_limit_max{pid="2",limit="rlimit-nproc",unit="count"}', values: 1000x70}
    alert_rule_test:
      - {alertname: ThreadLimitWithinAnHour, eval_time: 8m}
      - {alertname: ThreadLimitWithinAnHour, eval_time: 30m}
      - alertname: ThreadLimitWithinAnHour
        eval_time: 55m
        exp_alerts:
          - exp_labels: {severity: warning, pid: "1", host: a}
            exp_annotations: {summary: JVM 1 on a will be unable to create threads in 35m 30s}

  - name: a failure alerts for ten minutes, even if the JVM died of it at once
    interval: 1m
    input_series:
      - {series: 'threadtrace_updated_timestamp_seconds{pid="1",host="a"}', values: 0x30}
      - {series: 'threadtrace_failures_total{pid="1",host="a"}', values: 3x30}
      - {series: 'threadtrace_updated_timestamp_seconds{pid="2",host="a"}', values: 0+60x30}
      - {series: 'threadtrace_failures_total{pid="2",host="a"}', values: 0x14 7x15}
    alert_rule_test:
      - alertname: ThreadCreationFailed
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: critical, pid: "1", host: a}
            exp_annotations: {summary: JVM 1 on a has failed to create a thread 3 times}
      - alertname: ThreadCreationFailed
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: critical, pid: "2", host: a}
            exp_annotations: {summary: JVM 2 on a has failed to create a thread 7 times}
      - {alertname: ThreadCreationFailed, eval_time: 26m}

  - name: a failure that no scrape saw alerts from the next run's metrics
    interval: 1m
    input_series:
      - {series: 'threadtrace_updated_timestamp_seconds{pid="1",host="a"}', values: 0+60x30}
      - {series: 'threadtrace_failures_total{pid="1",host="a"}', values: 0x30}
      - {series: 'threadtrace_earlier_run_failure_timestamp_seconds{pid="1",host="a",trace="/t/a.0"}', values: 0x30}
    alert_rule_test:
      - alertname: ThreadCreationFailed
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: critical, pid: "1", host: a, trace: /t/a.0}
            exp_annotations: {summary: JVM 1 on a has failed to create a thread before its restart; see /t/a.0}
      - {alertname: ThreadCreationFailed, eval_time: 11m}

  - name: a leak alerts once it has held for two minutes, and other causes do not
    interval: 1m
    input_series:
      - {series: 'threadtrace_tracing{pid="1",host="a"}', values: 1x20}
      - {series: 'threadtrace_updated_timestamp_seconds{pid="1",host="a"}', values: 0+60x20}
      - {series: 'threadtrace_cause{pid="1",host="a",cause="unknown",site="A.b(A.java)"}', values: 1x5 stale}
      - {series: 'threadtrace_cause{pid="1",host="a",cause="leak",site="A.b(A.java)"}', values: _x5 1x10}
    alert_rule_test:
      - {alertname: ThreadLeak, eval_time: 6m}
      - alertname: ThreadLeak
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: warning, pid: "1", host: a, cause: leak, site: A.b(A.java)}
            exp_annotations: {summary: JVM 1 on a has a leak of threads at A.b(A.java)}
