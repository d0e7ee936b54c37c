/* The agent's metrics, through node_exporter and Prometheus to the shipped alerts. */
#include "support/harness.h"
#include "support/viewers.h"

#include <sys/stat.h>

#define PROMETHEUS_CONFIG                                                                          \
    "global: {scrape_interval: 500ms, scrape_timeout: 500ms, evaluation_interval: 500ms}\n"        \
    "rule_files: ['%s']\n"                                                                         \
    "scrape_configs: [{job_name: node, static_configs: [{targets: ['%s']}]}]\n"

/* Starts it on a free port of loopback, and returns the address. */
static const char *start_server(const char *program, args_t arguments)
{
    struct process *server = process_start(
        JOIN(ARGS(require_program(program), "--web.listen-address=127.0.0.1:0"), arguments));
    const char *address = strstr(process_wait_error_line(server, "\"Listening on\""), "127.0.0.1:");
    cr_assert(address);
    return format("%.*s", (int)strcspn(address, " "), address);
}

static const char *start_monitoring(const char *textfiles)
{
    const char *exporter = start_server("prometheus-node-exporter",
                                        ARGS("--collector.disable-defaults", "--collector.textfile",
                                             "--web.disable-exporter-metrics",
                                             "--collector.textfile.directory", textfiles));
    file_write(scratch_path("prometheus.yml"),
               format(PROMETHEUS_CONFIG, source_path("docs/alerts.yml"), exporter));
    return start_server("prometheus",
                        ARGS("--config.file=prometheus.yml", "--storage.tsdb.path=data"));
}

/* Whether the expression has any result. Prometheus refuses to answer while it starts. */
static bool holds(const char *prometheus, const char *expression)
{
    const struct process *curl =
        run(ARGS("curl", "--silent", "--fail", "--noproxy", "*", "--data-urlencode",
                 format("query=%s", expression), format("http://%s/api/v1/query", prometheus)));
    return !curl->status && json_at(json_parse(curl->out), "data.result.0");
}

static struct process *start_gallery(const char *mode, const char *textfiles)
{
    struct process *jvm = java_start((struct java){
        .main = ARGS("gallery.Gallery", mode),
        .options = format("file=%s.ttrace,metrics=%s/jvm-%%p.prom", mode, textfiles),
        .flags = ARGS("-XX:ActiveProcessorCount=2"),
        .prefix = as_user_with_nproc(own_user(), 400),
    });
    process_wait_line(jvm, "ready");
    return jvm;
}

Test(monitoring, prometheus_alerts_on_the_leaking_jvm_only)
{
    require_root();
    const char *textfiles = scratch_path("textfiles");
    cr_assert(!mkdir(textfiles, 0) && !chmod(textfiles, 01777));
    const char *prometheus = start_monitoring(textfiles);
    const struct process *healthy = start_gallery("healthy", textfiles);
    wait_until(holds(
        prometheus,
        format("threadtrace_site_threads{pid='%d',site=~'.*startWorkers.*'} == 12", healthy->pid)));

    struct process *leaking = start_gallery("drip", textfiles);
    const char *near = format("ALERTS{alertname='ThreadLimitNear',alertstate='firing',"
                              "limit='rlimit-nproc',pid='%d'}",
                              leaking->pid);
    wait_until(holds(prometheus, near));
    wait_until(
        holds(prometheus, format("threadtrace_threads{pid='%d'} == %s", leaking->pid,
                                 run_ok(ARGS("ps", "-o", "nlwp=", format("%d", leaking->pid))))));
    cr_assert(holds(prometheus, "max_over_time(ALERTS{alertname='ThreadLimitWithinAnHour'}[1h])"));
    cr_assert(holds(prometheus, format("absent_over_time(ALERTS{pid!='%d'}[1h])", leaking->pid)));
    cr_assert(holds(prometheus, "max_over_time(node_textfile_scrape_error[1h]) == 0"));
    assert_valid_metrics(format("%s/jvm-%d.prom", textfiles, leaking->pid));

    process_succeed(leaking);
    wait_until(holds(prometheus, format("absent(%s)", near)));
}

Test(monitoring, an_export_equals_the_last_file_that_the_agent_wrote)
{
    process_succeed(java_start(
        (struct java){.main = ARGS("gallery.Gallery"), .options = "metrics=agent.prom"}));
    const char *metrics = exported("tool.prom", ARGS(trace_path()));
    assert_valid_metrics(metrics);
    cr_assert_str_eq(file_read(metrics, NULL), file_read(scratch_path("agent.prom"), NULL));
}

Test(monitoring, the_alert_rules_pass_their_tests)
{
    const char *promtool = require_program("promtool");
    assert_contains(
        run_ok(ARGS(promtool, "test", "rules", source_path("tests/viewers/alerts.yml"))),
        "SUCCESS");
}
