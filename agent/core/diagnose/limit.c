/* Gathers the evidence, and puts the decision into words. */
#include "core/diagnose/limit_case.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define DEFAULT_STACK_BYTES (1U << 20)
#define MAX_GAUGES 32U

static const struct {
    const char *name, *title, *where;
} limits[] = {
    [BUDGET(RLIMIT_NPROC)] = {"rlimit-nproc", "RLIMIT_NPROC (ulimit -u)", "the process"},
    [BUDGET(THREADS_MAX)] = {"threads-max", "kernel.threads-max", "the machine"},
    [BUDGET(PID_MAX)] = {"pid-max", "kernel.pid_max", "the machine"},
    [BUDGET(CGROUP_PIDS)] = {"cgroup-pids", "cgroup pids.max", "a cgroup"},
    [BUDGET(MAX_MAP_COUNT)] = {"max-map-count", "vm.max_map_count", "the machine"},
    [BUDGET(RLIMIT_AS)] = {"rlimit-as", "RLIMIT_AS (ulimit -v)", "the process"},
    [BUDGET(RLIMIT_DATA)] = {"rlimit-data", "RLIMIT_DATA (ulimit -d)", "the process"},
    [BUDGET(OVERCOMMIT)] = {"overcommit", "CommitLimit (vm.overcommit_memory=2)", "the machine"},
    [BUDGET(MEMORY)] = {"memory", "memory", "the machine"},
    [LIMIT_STACK_SIZE] = {"stack-size", "", "the thread"},
    [LIMIT_SECCOMP] = {"seccomp", "", "the process"},
    [LIMIT_OUTSIDE] = {"outside-container", "", "outside the container"},
    [LIMIT_UNKNOWN] = {"unknown", "", ""},
    [LIMIT_NONE] = {"none", "", ""},
};

void *case_alloc(struct limit_case *c, size_t bytes)
{
    void *block = arena_alloc(c->scratch, bytes);
    c->out_of_room |= !block;
    return block;
}

const char *case_keep(struct limit_case *c, const char *text)
{
    const char *copy = arena_strdup(c->scratch, text);
    c->out_of_room |= !copy;
    return copy ? copy : "";
}

uint64_t case_flag(const struct limit_case *c, const char *name)
{
    const pb_process *process = c->model->process;
    for (size_t i = 0; i < process->n_flag; i++)
        if (!strcmp(process->flag[i]->name, name))
            return (uint64_t)MAX(process->flag[i]->value, 0);
    return 0;
}

bool case_blames_tls(const struct limit_case *c)
{
    const pb_process *process = c->model->process;
    return c->failure->error == EINVAL && *process->tls_library &&
           process->tls_bytes >= c->failure->asked_bytes / 4;
}

const char *budget_title(const pb_budget *budget)
{
    return limits[budget->type].title;
}

void text_add_amount(struct text *out, const pb_budget *budget, uint64_t amount)
{
    text_add(out, "%s",
             budget_in_bytes(budget) ? bytes_words(amount).text : count_words(amount).text);
}

static uint64_t latest_stack_bytes(const struct model *model)
{
    uint64_t bytes = DEFAULT_STACK_BYTES;
    model_for_each_thread (model, thread)
        if (thread->is.kind == KIND(JAVA) && thread->is.stack_bytes)
            bytes = thread->is.stack_bytes;
    return bytes;
}

/* The model has the threads as they were at the refusal; the limits were read a little apart. */
static uint64_t threads_not_in_limits(const struct limit_case *c)
{
    uint64_t live = 0;
    model_for_each_thread (c->model, thread)
        live += thread->is.live_at_failure != 0;
    return c->model->loss.dropped ? 0 : saturating_sub(live, c->limits->threads);
}

static int fuller_first(const void *left, const void *right)
{
    const pb_budget *a = *(const pb_budget *const *)left, *b = *(const pb_budget *const *)right;
    double by = budget_fullness(b) - budget_fullness(a);
    return by != 0 ? (by > 0) - (by < 0) : (int)a->type - (int)b->type;
}

static void gather(struct limit_case *c, bool at_failure)
{
    static const pb_limits nothing = PB_INIT(LIMITS);
    const struct model *model = c->model;
    c->failure = at_failure ? model->failure : NULL;
    c->limits = c->failure && c->failure->limits ? c->failure->limits : model->limits;
    if (!c->limits)
        c->limits = &nothing;
    c->stack_bytes = c->failure && c->failure->asked_bytes
                         ? c->failure->asked_bytes + c->failure->guard_bytes
                         : latest_stack_bytes(model);
    c->ended = c->failure && c->limits->threads ? threads_not_in_limits(c) : 0;
    model_for_each_thread (model, thread)
        c->came_up |= thread->is.kind == KIND(JAVA) || thread->is.java_id;
    c->budgets = case_alloc(c, MAX_GAUGES * sizeof *c->budgets);
    if (!c->budgets)
        return;
    for (size_t i = 0; i < c->limits->n_budget && c->budget_count < MAX_GAUGES; i++)
        if (budget_is_known(c->limits->budget[i]))
            c->budgets[c->budget_count++] = c->limits->budget[i];
    qsort(c->budgets, c->budget_count, sizeof *c->budgets, fuller_first);
}

static const char *where_of(const pb_budget *budget)
{
    return *budget->cgroup ? budget->cgroup : limits[budget->type].where;
}

static void describe_budget(const struct limit_case *c, const pb_budget *budget, uint64_t used,
                            struct text *out)
{
    text_add(out, "%s: ", budget_title(budget));
    text_add_amount(out, budget, used);
    text_add(out, " of ");
    text_add_amount(out, budget, budget->max);
    if (budget->type == BUDGET(RLIMIT_NPROC))
        text_add(out, ", counting all tasks of uid %u", c->model->process->uid);
    else if (!strcmp(budget->cgroup, "/"))
        text_add(out, ", set on the container's own cgroup");
    else if (*budget->cgroup)
        text_add(out, ", set on %s", budget->cgroup);
    else if (budget->type == BUDGET(MEMORY))
        text_add(out, ", all that the machine has");
    if (budget->withheld) {
        text_add(out, ", of which the kernel keeps back ");
        text_add_amount(out, budget, budget->withheld);
    }
}

static struct gauge gauge_of(struct limit_case *c, const pb_budget *budget, uint64_t used)
{
    char buffer[SENTENCE_BYTES];
    struct text summary = text_over(buffer, sizeof buffer);
    describe_budget(c, budget, used, &summary);
    return (struct gauge){
        .limit = limits[budget->type].name,
        .where = where_of(budget),
        .used = used,
        .max = budget->max,
        .in_bytes = budget_in_bytes(budget),
        .summary = case_keep(c, buffer),
        .room = budget_left(budget) / budget_thread_cost(budget, c->stack_bytes),
    };
}

/* The limit that someone inside would have looked at, when it is an ancestor's that refused. */
static const pb_budget *innermost_like(const struct limit_case *c, const pb_budget *budget)
{
    for (size_t i = 0; *budget->cgroup && i < c->limits->n_budget; i++)
        if (c->limits->budget[i]->type == budget->type && *c->limits->budget[i]->cgroup)
            return c->limits->budget[i];
    return budget;
}

static void summarize_budget(struct limit_case *c, struct gauge *refused, struct text *out)
{
    const pb_budget *budget = c->budget, *inner = innermost_like(c, budget);
    uint64_t gone = budget_counts_tasks(budget) ? MIN(c->ended, budget_left(budget)) : 0;
    *refused = gauge_of(c, budget, budget->used + gone + c->unseen);
    text_add(out, "%s", refused->summary);
    if (inner != budget) {
        text_add(out, " (the limit below it, on %s, is ", inner->cgroup);
        text_add_amount(out, inner, inner->max);
        text_add(out, ")");
    }
    if (c->failure && budget_in_bytes(budget))
        text_add(out, "; the next stack needed %s", bytes_words(c->stack_bytes).text);
    else if (c->failure && budget_left(budget) > gone + c->unseen && budget_counts_tasks(budget))
        text_add(out, "; some tasks ended before it was read");
    if (c->death == DEATH_AT_START_UP)
        text_add(out, "; the JVM could not start, as its heap and other areas need %s",
                 bytes_words(case_start_up_bytes(c, budget)).text);
    else if (c->death == DEATH_FATAL)
        text_add(out, "; the JVM died of it, with no Java error");
    else if (c->death == DEATH_KILLED)
        text_add(out, "; at this limit the kernel kills the JVM, with no Java error");
}

static void summarize_stack_size(struct limit_case *c, struct gauge *refused, struct text *out)
{
    const pb_process *process = c->model->process;
    struct words asked = bytes_words(c->failure->asked_bytes);
    refused->in_bytes = true;
    refused->used = c->failure->asked_bytes;
    if (case_blames_tls(c)) {
        refused->where = process->tls_library;
        refused->used = process->tls_bytes;
        refused->max = c->failure->asked_bytes;
        text_add(out, "stack size: a stack of %s cannot hold the %s of static TLS in %s",
                 asked.text, bytes_words(process->tls_bytes).text, process->tls_library);
    } else if (!c->failure->asked_bytes) {
        text_add(out, "stack size: the JVM rejected the size that the thread asked for");
    } else if (c->failure->error == EINVAL || !c->failure->error) {
        text_add(out, "stack size: %s was rejected as invalid", asked.text);
    } else {
        refused->max = c->limits->largest_stack_bytes;
        text_add(out, "stack size: %s is more than the machine can grant", asked.text);
    }
}

static void summarize_outside(struct limit_case *c, struct gauge *refused, struct text *out)
{
    refused->used =
        c->ended + (c->limits->container ? c->limits->container->used : c->limits->threads);
    text_add(out, "a task limit that cannot be seen from inside the container refused at %s tasks",
             count_words(refused->used).text);
    if (c->limits->cgroups_hidden && c->limits->cgroup_refused == REFUSED(JUST_NOW))
        text_add(out, ": pids.max of a cgroup above it, such as the pod's");
    else if (c->candidates)
        text_add(out, ": pids.max of a cgroup above it, or RLIMIT_NPROC, which also counts the "
                      "user's tasks in other containers");
    else
        text_add(out, "; every limit inside has room");
}

static void summarize_unknown(const struct limit_case *c, struct text *out)
{
    text_add(out, "unknown: ");
    if (!c->failure)
        text_add(out, "the JVM died with no Java error, and no limit was quite full");
    else if (!c->limits->threads)
        text_add(out, "the limits could not be read");
    else
        text_add(out, "no limit was full when they were read");
    const char *separator = "; it may have been ";
    for (uint32_t limit = 0; limit < LIMIT_UNKNOWN; limit++) {
        if (c->candidates & LIMIT_BIT(limit)) {
            text_add(out, "%s%s", separator, limits[limit].name);
            separator = " or ";
        }
    }
}

static void summarize(struct limit_case *c, struct limit_verdict *verdict, struct text *out)
{
    struct gauge *refused = &verdict->refused;
    *refused = (struct gauge){.limit = limits[c->limit].name, .where = limits[c->limit].where};
    if (c->budget)
        summarize_budget(c, refused, out);
    else if (c->limit == LIMIT_STACK_SIZE)
        summarize_stack_size(c, refused, out);
    else if (c->limit == LIMIT_SECCOMP)
        text_add(out, "seccomp: a filter refuses clone3 or clone; memory is not short");
    else if (c->limit == LIMIT_OUTSIDE)
        summarize_outside(c, refused, out);
    else if (c->limit == LIMIT_UNKNOWN)
        summarize_unknown(c, out);
    else if (verdict->gauge_count)
        text_add(out, "none is full; the fullest is %s", verdict->gauges[0].summary);
    else
        text_add(out, "none was read");
    refused->summary = verdict->summary = case_keep(c, out->data);
}

static const char **names_of(struct limit_case *c, uint32_t set, size_t *count)
{
    const char **names = case_alloc(c, COUNT_OF(limits) * sizeof *names);
    for (uint32_t limit = 0; names && limit < COUNT_OF(limits); limit++)
        if (set & LIMIT_BIT(limit))
            names[(*count)++] = limits[limit].name;
    return names;
}

bool limit_judge(const struct model *model, bool at_failure, uint64_t more_threads,
                 struct arena *scratch, struct limit_verdict *verdict)
{
    struct limit_case c = {.model = model, .scratch = scratch, .more_threads = more_threads};
    *verdict = (struct limit_verdict){.outside_cause = "", .outside_summary = ""};
    gather(&c, at_failure);
    verdict->gauges = case_alloc(&c, c.budget_count * sizeof *verdict->gauges);
    if (c.out_of_room)
        return false;
    for (size_t i = 0; i < c.budget_count; i++)
        verdict->gauges[verdict->gauge_count++] = gauge_of(&c, c.budgets[i], c.budgets[i]->used);

    limit_decide(&c);
    verdict->candidates = names_of(&c, c.candidates, &verdict->candidate_count);
    verdict->ruled_out = names_of(&c, c.ruled_out, &verdict->ruled_out_count);
    char buffer[SENTENCE_BYTES];
    struct text sentence = text_over(buffer, sizeof buffer);
    summarize(&c, verdict, &sentence);
    limit_find_holders(&c, verdict);
    sentence = text_over(buffer, sizeof buffer);
    limit_write_fix(&c, &sentence);
    verdict->fix = case_keep(&c, buffer);
    return !c.out_of_room;
}
