#include "incident/matching.h"

/* A snapshot is compared with no more incidents than this. */
#define MAX_COMPARED 1000

/* Two runs of one program number their first threads alike, and then drift apart. */
static bool threads_disagree(const struct incident *incident, const struct snapshot *snapshot)
{
    size_t shared = 0, renamed = 0;
    for (size_t i = 0; i < snapshot->count; i++) {
        const struct life *life =
            (const void *)map_get(&incident->by_java_id, snapshot->threads[i].java_id);
        shared += life != NULL;
        renamed += life && life->is.name != snapshot->threads[i].name;
    }
    return renamed * 2 > shared;
}

enum match {
    DIFFERENT,
    PERHAPS,
    SAME,
};

/* jcmd on a host sees another pid than the JVM in its container, so the anchor comes first. */
static enum match match(const struct incident *incident, const struct snapshot *snapshot)
{
    const struct identity *known = &incident->identity, *seen = &snapshot->identity;
    if (known->anchor && seen->anchor)
        return known->anchor == seen->anchor && known->anchor_tid == seen->anchor_tid ? SAME
                                                                                      : DIFFERENT;
    bool both_crashed = incident->crash && snapshot->crash;
    if (!incident->listings || (known->pid && seen->pid && known->pid != seen->pid) ||
        (known->version && seen->version && known->version != seen->version) ||
        (both_crashed && (!incident->crash->limits == !snapshot->crash->limits)) ||
        threads_disagree(incident, snapshot))
        return DIFFERENT;
    return known->pid && seen->pid ? SAME : PERHAPS;
}

struct incident *incident_of(struct incidents *incidents, const struct snapshot *snapshot,
                             struct incident *previous, const char *name)
{
    enum match last = previous ? match(previous, snapshot) : DIFFERENT;
    /* What follows a crash in a log is the next run. */
    bool restarted = previous && previous->crash && !snapshot->crash && !previous->crash->limits;
    if (last == SAME ? !restarted || previous->identity.anchor : last == PERHAPS && !restarted)
        return previous;
    struct incident *perhaps = NULL;
    size_t candidates = 0, tried = 0;
    for (struct incident *each = incidents->all; each && tried < MAX_COMPARED;
         each = each->next, tried++) {
        enum match found = each == previous ? DIFFERENT : match(each, snapshot);
        if (found == SAME)
            return each;
        if (found == PERHAPS && each->name != name && !candidates++)
            perhaps = each;
    }
    if (candidates != 1)
        return incident_create(incidents, name);
    perhaps->assumed = true;
    return perhaps;
}

/* Only the last run in a log can be the JVM that was looked at, and not if it outlasted that. */
static bool may_be_log_of(const struct incident *log, const struct incident *jvm)
{
    uint64_t end_us = jvm->crash ? jvm->crash_listing->at.uptime_us : 0;
    return !log->listings && log->ends_a_file &&
           (!end_us || log->refusals.last_uptime_us <= end_us + UPTIME_SLACK_US);
}

void incidents_join_logs(struct incidents *incidents)
{
    struct incident *jvm = NULL;
    size_t jvms = 0;
    for (struct incident *each = incidents->all; each; each = each->next)
        if (each->listings && each->ends_a_file && !jvms++)
            jvm = each;
    for (struct incident **link = &incidents->all; *link && jvms == 1;) {
        if (may_be_log_of(*link, jvm)) {
            incident_add_refusals(jvm, &(*link)->refusals);
            jvm->assumed = true;
            *link = (*link)->next;
        } else {
            incidents->last = *link;
            link = &(*link)->next;
        }
    }
}
