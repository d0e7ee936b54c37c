/* What to change in the code, for the mechanism that the deciding rule found. */
#include "core/explain/findings.h"
#include "core/sites/lines.h"

static const char *const fixes[RULE_COUNT] = {
    [RULE_UNJOINED_STACKS] =
        "Have the library call pthread_join or pthread_detach for each thread.",
    [RULE_BLOCKED_CARRIERS] =
        ("Use java.util.concurrent's locks and conditions there, not synchronized and wait, or "
         "move "
         "to "
         "JDK 24 or later. -Djdk.virtualThreadScheduler.maxPoolSize caps the carriers."),
    [RULE_BLOCKED_JOINS] = ("Do not block in a fork-join task: compose the futures, or run what "
                            "blocks on a bounded executor."),
    [RULE_HUGE_SCHEDULER] = ("Give the scheduler a core size of a few threads. It needs one for "
                             "each task that runs at the same "
                             "moment, not for each that is scheduled."),
    [RULE_TASKS_STAY] = "Create the library's client once and share it, or close each one.",
    [RULE_CONNECTIONS] =
        "Raise the limit, cap the connections, or use a transport that needs no thread for each.",
    [RULE_NO_EVIDENCE] =
        "If these threads have no bound, give them one; if they are all needed, raise the limit.",
};

static const char *redeploy_fix(const struct site *site, const struct path *path)
{
    if (path->is_shared && !site->application)
        return "Shut the library down when the application stops, as in contextDestroyed, or load "
               "it once for the whole server.";
    return site->pool_kind == POOL_TIMER
               ? "Call cancel() on the timer when the application stops, as in contextDestroyed."
               : "End these threads when the application stops, as in contextDestroyed.";
}

static const char *leak_fix(const struct diagnosis *diagnosis, const struct site *site)
{
    struct path path = site_path(&diagnosis->sites, site);
    enum rule rule = diagnosis->verdict.rule;
    if (rule == RULE_REDEPLOYS)
        return redeploy_fix(site, &path);
    if (site->kind != KIND(JAVA))
        return "Share the native object that owns these threads, or close each one.";
    if (sign_depth(diagnosis->model, site->origin->is.java_stack, SIGN_SPRING_ASYNC))
        return "Spring's default executor starts a thread for each task. Give it a bounded "
               "ThreadPoolTaskExecutor.";
    if (rule == RULE_QUEUEING_THREADS)
        return "Run the tasks on one bounded executor, and put a timeout on what they wait for.";
    if (site->pools_shut_down * 2ULL > site->pools)
        return "shutdown() does not stop a task. Call shutdownNow(), and put a timeout on what the "
               "tasks wait for.";
    if (path.forgetful)
        return "Close it in that caller too, as with try-with-resources, or build it once and "
               "share it.";
    if (site->application && path.entry)
        return "Create the object that owns these threads once and share it, or close each one.";
    if (rule == RULE_THREADS_STAY)
        return "Make these threads end, or run their work on one bounded pool.";
    return site->pool_kind == POOL_TIMER ? "Share one Timer, or cancel() each one."
                                         : "Share one executor, or shut each one down.";
}

static const char *pool_fix(const struct site *site)
{
    if (site->activity.idle * 2 <= site->activity.sampled)
        return "Give the pool a maximum size and a bounded queue, and put a timeout on what its "
               "tasks wait for.";
    return site->pool_max == INT32_MAX
               ? "Give the pool a maximum size and a bounded queue, and let idle workers time out "
                 "sooner."
               : "Give the pool a smaller size: most of its workers have nothing to do.";
}

void fix_add(const struct diagnosis *diagnosis, struct text *out)
{
    const struct model *model = diagnosis->model;
    const struct verdict *verdict = &diagnosis->verdict;
    const struct site *site = verdict->culprit;
    const struct team_library *library = team_library_of(model, site->origin);
    if (fixes[verdict->rule])
        text_add(out, "%s", fixes[verdict->rule]);
    else if (verdict->rule == RULE_NATIVE_TEAMS)
        text_add(out,
                 "%s keeps a team of threads for each thread that calls it. Set %s=1 in the "
                 "environment, or call it from fewer threads.",
                 library->name, library->variable);
    else if (verdict->cause == CAUSE_LEAK)
        text_add(out, "%s", leak_fix(diagnosis, site));
    else if (verdict->cause == CAUSE_POOL_GROWTH)
        text_add(out, "%s", pool_fix(site));
    else
        text_add(out, "Raise the limit, or shrink the pools; if they are sized by the number of "
                      "cores, -XX:ActiveProcessorCount does that.");
}
