/* A JVM that has seen more stacks and roles than the tables hold. */
#include "../limits/verdict.h"
#include "core/format/schema.h"
#include "puppet.h"

#define PATHS 20000

/* Each listed thread's stack must spell its number, or be missing. Returns how many do spell it. */
static long count_right_stacks(char *listing)
{
    long right = 0;
    long named = 0;
    long spelt = 0;
    for (char *line; (line = strsep(&listing, "\n"));) {
        if (strstr(line, "Wanderer.zero(") || strstr(line, "Wanderer.one(")) {
            spelt = 2 * spelt + (strstr(line, ".one(") != NULL);
        } else if (strncmp(line, "    at ", 7) != 0) {
            if (spelt && spelt != named)
                cr_assert_fail("path-%ld has the stack of path-%ld", named, spelt);
            right += spelt != 0;
            const char *name = strstr(line, " path-");
            named = name ? strtol(name + strlen(" path-"), NULL, 10) : 0;
            spelt = 0;
        }
    }
    return right;
}

static void assert_thread_has(const char *name, const char *key, const char *part)
{
    json_t *threads = tool_json_lines(ARGS("threads", "--json", "--name", name, trace_path()));
    assert_contains(json_show(json_at(threads, format("0.%s", key))), part);
}

Test(full_tables, a_new_leak_is_named_and_old_threads_keep_their_stacks)
{
    struct process *jvm = process_succeed(
        java_start((struct java){.main = ARGS("agent.Wanderer", format("%d", PATHS)),
                                 .flags = SMALL_JVM,
                                 .prefix = as_user_with_nproc(own_user(), 150)}));
    json_t *report = report_of(trace_path());
    assert_cause(report, "leak");
    assert_contains(json_text_at(report, "verdict.culprit"), "agent.Wanderer.leak(");
    assert_contains(jvm->err, "agent.Wanderer.leak(");

    char *listing = (char *)tool_text(ARGS("threads", "--stacks", "--name", "path-", trace_path()));
    cr_assert_eq(count_of(listing, " path-"), PATHS);
    cr_assert_gt(count_right_stacks(listing), MAX_STACKS);
    assert_thread_has("early", "frames", "agent.Puppet.park(");
    /* These were cached before the sweeps, and not used again until after them. */
    assert_thread_has("after", "frames", "agent.Wanderer.main(");
    assert_thread_has("after", "class", "agent.Wanderer$Regular");
    assert_thread_has("after", "group", "regulars");

    long created = 0;
    char *folded = (char *)tool_text(ARGS("export", "--format", "folded", trace_path()));
    cr_assert_gt(count_of(folded, ";[path-*] 1\n"), MAX_STACKS);
    for (char *line; (line = strsep(&folded, "\n")) && *line;)
        created += strtol(strrchr(line, ' '), NULL, 10);
    cr_assert_eq(created, (long)count_of(tool_text(ARGS("threads", trace_path())), "\n") - 1);
}
