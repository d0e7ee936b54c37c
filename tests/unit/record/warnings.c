/* When the agent speaks up, on a story's clock, and what it then says. */
#include "record/warnings.h"
#include "../story.h"
#include "core/explain/log.h"
#include "core/explain/metrics.h"
#include "support/harness.h"

#include <limits.h>

#define MIB (1ULL << 20)
#define LEAKING_LINE "com.shop.Reports.export(Reports.java:88)"

static struct warnings warnings = {.percent = 80};

static pb_budget budget(uint32_t type, uint64_t used, uint64_t max, const char *cgroup)
{
    pb_budget made = PB_INIT(BUDGET);
    made.type = type;
    made.used = used;
    made.max = max;
    made.cgroup = (char *)cgroup;
    return made;
}

static const char *said(struct log_entry entry,
                        void (*say)(const struct log_entry *, struct text *))
{
    char lines[PIPE_BUF];
    struct text text = text_over(lines, sizeof lines);
    say(&entry, &text);
    return format("%s", lines);
}

/* What is logged on a sample of these two limits. */
static const char *sample(pb_budget one, pb_budget other)
{
    struct model *model = story_model();
    pb_limits limits = PB_INIT(LIMITS);
    limits.threads = model->live;
    limits.resident_bytes = one.used;
    limits.budget = (pb_budget *[]){&one, &other};
    limits.n_budget = 2;
    pb_event event = event_of(&limits, model->now_us);
    model_apply(model, &event);
    model->fate = FATE_RUNNING;
    if (!warnings_limit_due(&warnings, model))
        return "";
    const struct diagnosis *diagnosis = story_diagnosis(NULL);
    const char *lines = "";
    for (size_t i = 0; i < limits.n_budget; i++) {
        struct log_entry entry = {LOG_WARNING, diagnosis, diagnosis->verdict.limit.budgets[i],
                                  NULL};
        if (warnings_take_limit(&warnings, diagnosis, entry.budget))
            lines = format("%s%s", lines, said(entry, log_entry_as_text));
    }
    return lines;
}

static const char *sample_tasks(uint64_t of_user, uint64_t of_pod)
{
    return sample(budget(BUDGET(RLIMIT_NPROC), of_user, 100, ""),
                  budget(BUDGET(CGROUP_PIDS), of_pod, 100, "/pod"));
}

Test(warnings, each_limit_is_warned_of_once_whatever_the_others_do)
{
    assert_contains(sample_tasks(85, 10), "rlimit-nproc is 85% used");
    cr_assert_str_empty(sample_tasks(86, 79));
    const char *second = sample_tasks(90, 81);
    assert_contains(second, "cgroup-pids is 81% used");
    assert_lacks(second, "rlimit-nproc");

    cr_assert_str_empty(sample_tasks(90, 10));
    cr_assert_str_empty(sample_tasks(90, 85), "it comes back too soon");
    story_wait(MINUTE);
    assert_contains(sample_tasks(90, 85), "cgroup-pids is 85% used");
}

static const char *sample_memory(uint64_t used_mib)
{
    return sample(budget(BUDGET(MEMORY), used_mib * MIB, 512 * MIB, "/"),
                  budget(BUDGET(CGROUP_PIDS), 10, 9000, "/"));
}

Test(warnings, memory_is_warned_of_only_when_threads_fill_it)
{
    struct cast worker = {story_origin(EXECUTE "com.shop.Server.start:12", 0), "worker-@", EXECUTOR,
                          .pool_max = 200};
    story_start(worker, 100, MILLISECOND);
    story_stack_use(worker.origin, 100 << 10, 100 << 10);
    cr_assert_str_empty(sample_memory(420));
    cr_assert_not(warnings_limit_due(&warnings, story_model()), "each sample would cost a census");
    cr_assert_str_empty(sample_memory(497));

    worker.same_pool = true;
    story_start(worker, 100, MILLISECOND);
    story_stack_use(worker.origin, 900 << 10, 900 << 10);
    assert_contains(sample_memory(497), "memory is 97% used");
}

static struct cast leaking_pool(void)
{
    return (struct cast){story_origin(EXECUTE "com.shop.Reports.export:88", 0), "pool-#-thread-@",
                         EXECUTOR, .pool_max = 1, .pool_size = 1};
}

/* Starts a thread each second, and returns how many it took until the leak was logged; or 0. */
static uint32_t leak_until_logged(struct cast cast, uint32_t most)
{
    for (uint32_t count = 1; count <= most; count++) {
        uint32_t tid = story_start(cast, 1, SECOND);
        if (warnings_leak_due(&warnings, story_model(), tid) &&
            warnings_take_leak(&warnings, story_diagnosis(NULL)))
            return count;
    }
    return 0;
}

Test(warnings, a_leak_is_logged_within_a_minute_and_again_at_each_doubling)
{
    struct cast cast = leaking_pool();
    uint32_t live = 0;
    for (; story_diagnosis(NULL)->verdict.cause != CAUSE_LEAK; live++)
        cr_assert_eq(leak_until_logged(cast, 1), 0);
    uint32_t waited = leak_until_logged(cast, 60);
    cr_assert_geq(waited, 30);
    const char *line =
        said((struct log_entry){LOG_LEAK, story_diagnosis(NULL), NULL, NULL}, log_entry_as_text);
    assert_contains(line, format("threadtrace: warning: leak: %u of", live + waited));
    assert_contains(line, LEAKING_LINE);

    live += waited;
    for (int doubling = 0; doubling < 2; doubling++) {
        waited = leak_until_logged(cast, live + 10);
        cr_assert_geq(waited, live);
        live += waited;
    }
}

Test(warnings, a_pool_that_fills_to_its_bound_is_never_logged_and_then_seldom_looked_at)
{
    struct cast cast = {story_origin(EXECUTE "com.shop.Server.start:12", 0), "worker-@", EXECUTOR,
                        .pool_max = 200};
    story_start(cast, 1, SECOND);
    cast.same_pool = true;
    cr_assert_eq(leak_until_logged(cast, 199), 0);
    unsigned looks = 0;
    for (uint64_t waited = 0; waited < DAY; waited += 10 * SECOND) {
        story_wait(10 * SECOND);
        looks += warnings_leak_due(&warnings, story_model(), 0);
    }
    cr_assert_leq(looks, 36);
}

static const char *metrics(void)
{
    static char buffer[METRICS_MAX_BYTES];
    struct text text = text_over(buffer, sizeof buffer);
    metrics_format(story_diagnosis(NULL), &text);
    return buffer;
}

Test(warnings, the_metrics_name_a_leaks_site_without_its_line)
{
    assert_lacks(metrics(), "threadtrace_cause");
    story_start(leaking_pool(), 100, SECOND);
    assert_contains(metrics(),
                    ",cause=\"leak\",site=\"com.shop.Reports.export(Reports.java)\"} 1\n");
    assert_contains(metrics(), ",site=\"com.shop.Reports.export(Reports.java)\"} 100\n");
}

Test(warnings, json_stays_one_whole_line_whatever_the_names)
{
    struct cast cast = leaking_pool();
    char *name = format("%3000s", "");
    for (size_t i = 0; name[i]; i++)
        name[i] = "\"\\\n\x1b\xff"[i % 5];
    cast.name = format("%.200s", name);
    story_start(cast, 100, SECOND);
    story_fail(cast.origin);
    const char *line =
        said((struct log_entry){LOG_VERDICT, story_diagnosis(NULL), NULL, name}, log_entry_as_json);
    cr_assert_eq(strchr(line, '\n'), line + strlen(line) - 1);
    json_t *object = json_parse(line);
    cr_assert_str_eq(json_text_at(object, "culprit"), LEAKING_LINE);
    cr_assert_str_eq(json_text_at(object, "limit"), "cgroup-pids");
    assert_contains(json_text_at(object, "trace"), "\"\\\n\x1b?");
}
