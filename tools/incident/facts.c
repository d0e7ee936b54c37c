#include "incident/facts.h"

#include "cli/message.h"

#include <utlist.h>

static int larger_first(const struct virtual_group *a, const struct virtual_group *b)
{
    return (a->count < b->count) - (a->count > b->count);
}

struct virtual_draft {
    pb_virtual_threads threads;
    pb_virtual_group groups[MAX_VIRTUAL_GROUPS], *list[MAX_VIRTUAL_GROUPS];
};

static void draft_virtual_threads(struct incident *incident, struct definitions *definitions,
                                  struct virtual_draft *draft)
{
    const struct virtual_threads *first = &incident->first_virtual.threads;
    struct virtual_threads *last = &incident->last_virtual.threads;
    pb_virtual_threads *threads = &draft->threads;
    *threads = (pb_virtual_threads)PB_INIT(VIRTUAL_THREADS);
    threads->live = last->count;
    threads->has_earlier = incident->first_virtual.listing != incident->last_virtual.listing;
    threads->earlier = first->count;
    threads->group = draft->list;
    LL_SORT(last->groups, larger_first);
    for (const struct virtual_group *each = last->groups;
         each && threads->n_group < MAX_VIRTUAL_GROUPS; each = each->next) {
        const struct virtual_group *earlier =
            (const void *)map_get(&first->by_stack, (uintptr_t)each->stack);
        pb_virtual_group *group = &draft->groups[threads->n_group];
        *group = (pb_virtual_group)PB_INIT(VIRTUAL_THREADS__GROUP);
        group->stack = define_stack(definitions, each->stack);
        group->state = each->state;
        group->name = (char *)each->name;
        group->live = each->count;
        group->earlier = earlier ? earlier->count : 0;
        draft->list[threads->n_group++] = group;
    }
}

static void send_process(const struct incident *incident, const struct timeline *timeline,
                         const struct definitions *definitions)
{
    pb_process process = PB_INIT(PROCESS);
    process.start_unix_us = timeline->start_unix_us;
    process.pid = incident->identity.pid;
    if (incident->identity.version)
        process.jvm_version = (char *)incident->identity.version;
    pb_flag *flags[MAX_CRASH_FLAGS];
    process.flag = flags;
    for (; incident->crash && process.n_flag < incident->crash->flag_count; process.n_flag++)
        flags[process.n_flag] = (pb_flag *)&incident->crash->flags[process.n_flag];
    definitions_send(definitions, &process, 0);
}

void facts_send_opening(struct incident *incident, const struct timeline *timeline,
                        struct definitions *definitions)
{
    send_process(incident, timeline, definitions);
    pb_source source = PB_INIT(SOURCE);
    source.type = incident->source;
    source.snapshots = incident->snapshots;
    source.has_ages = timeline->has_ages;
    source.partial =
        incident->cut_snapshots >= incident->snapshots && incident->source == SOURCE(THREAD_DUMP);
    source.untimed = timeline->untimed;
    source.failed_uptime_us = facts_refusals(incident).last_uptime_us;
    source.listed_before_failure_us =
        saturating_sub(timeline_failure_us(timeline, source.failed_uptime_us), timeline->end_us);
    if (incident->crash) {
        source.crash = incident->crash->type;
        source.crash_text = (char *)incident->crash->text;
        source.crash_bytes = incident->crash->asked_bytes;
    }
    struct virtual_draft draft;
    if (incident->last_virtual.listing) {
        draft_virtual_threads(incident, definitions, &draft);
        source.virtual_threads = &draft.threads;
    }
    definitions_send(definitions, &source, 0);
}

static void send_note(const struct definitions *definitions, const char *text)
{
    pb_note note = PB_INIT(NOTE);
    note.text = (char *)text;
    definitions_send(definitions, &note, 0);
}

void facts_send_closing(const struct incident *incident, const struct timeline *timeline,
                        struct definitions *definitions)
{
    if (incident->cut_snapshots)
        send_note(definitions, "A dump or report is cut short or damaged, so threads and limits "
                               "may be missing. What came before that was read.");
    if (incident->assumed)
        send_note(definitions, "Not every file says which JVM it is from. They are taken to be "
                               "from the same run.");
    pb_loss loss = PB_INIT(LOSS);
    loss.unnamed = definitions->unnamed;
    definitions_send(definitions, &loss, timeline->end_us);
    if (!incident->crash)
        return;
    if (incident->crash->limits)
        definitions_send(definitions, incident->crash->limits, timeline->end_us);
    pb_exit exit = PB_INIT(EXIT);
    exit.how = EXIT_HOW(FATAL);
    definitions_send(definitions, &exit, timeline->end_us);
}

static int earlier_first(const void *left, const void *right)
{
    const struct refusal *a = left, *b = right;
    if (a->last_uptime_us != b->last_uptime_us)
        return a->last_uptime_us < b->last_uptime_us ? -1 : 1;
    return (a->stack != NULL) - (b->stack != NULL);
}

struct refusals facts_refusals(const struct incident *incident)
{
    struct refusals refusals = incident->refusals;
    const struct refusal *crashed = incident->crash ? &incident->crash->refusal : NULL;
    if (crashed && crashed->count && !refusals.count)
        refusals_add(&refusals, *crashed);
    else if (crashed && !refusals.last_uptime_us) /* JDK 8's log has no uptime */
        refusals.last_uptime_us = crashed->last_uptime_us;
    qsort(refusals.all, refusals.count, sizeof *refusals.all, earlier_first);
    return refusals;
}

/* Limits that were read long after a failure can show what was full, but not what had room. */
pb_limits *facts_limits_at_failure(const struct incident *incident, struct arena *arena,
                                   uint64_t uptime_us)
{
    const pb_limits *read = incident->crash ? incident->crash->limits : NULL;
    pb_limits *limits = allocated(arena_alloc(arena, sizeof *limits));
    *limits = read ? *read : (pb_limits)PB_INIT(LIMITS);
    if (read && (incident->crash->type == CRASH(NO_THREAD) ||
                 incident->crash_listing->at.uptime_us <= uptime_us + FAILURE_RUN_GAP_US))
        return limits;
    const ProtobufCEnumDescriptor *types = &threadtrace__budget__type__descriptor;
    limits->unsure = allocated(arena_alloc(arena, types->n_values * sizeof *limits->unsure));
    for (limits->n_unsure = 0; limits->n_unsure < types->n_values; limits->n_unsure++)
        limits->unsure[limits->n_unsure] =
            (Threadtrace__Budget__Type)types->values[limits->n_unsure].value;
    return limits;
}
