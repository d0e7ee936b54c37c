/* What has to be said when the evidence is a thread dump, an hs_err file, a log or a recording:
 * what else it shows, what it cannot show, and how to get that. */
#include "core/explain/findings.h"
#include "core/sites/names.h"

#define VIRTUAL_GROUPS_SHOWN 3

static const char *evidence_words(const pb_source *source)
{
    if (source->type == SOURCE(THREAD_DUMP))
        return source->snapshots > 1 ? "these dumps" : "this dump";
    return source->type == SOURCE(JFR) ? "this recording" : "this file";
}

static void add_crash(const struct diagnosis *diagnosis, struct text *out)
{
    const struct verdict *verdict = &diagnosis->verdict;
    if (diagnosis->model->source->crash == CRASH(NATIVE_MEMORY))
        text_add(out, "The JVM died because it could get no more native memory.");
    else if (verdict->limit.id != LIMIT_NONE)
        text_add(out, "The JVM crashed %s a limit on threads.",
                 verdict->limit.budget ? "at" : "near");
    else
        text_add(out, "The JVM crashed, and the crash has nothing to do with %s",
                 verdict->culprit ? "starting threads. But threads had piled up." : "threads.");
}

void source_add_headline(const struct diagnosis *diagnosis, struct text *out)
{
    const struct verdict *verdict = &diagnosis->verdict;
    const pb_source *source = diagnosis->model->source;
    uint64_t virtual = source->virtual_threads ? source->virtual_threads->live : 0;
    if (source->crash)
        add_crash(diagnosis, out);
    else if (verdict->cause == CAUSE_UNKNOWN && source->partial)
        text_add(out, "Only a part of the threads is in %s, and that part shows no cause.",
                 evidence_words(source));
    else if (verdict->cause == CAUSE_UNKNOWN)
        text_add(out, "There are %s of one sort, and %s cannot show why.",
                 verdict->culprit && site_is_of_pools(verdict->culprit) ? "several pools"
                                                                        : "many threads",
                 evidence_words(source));
    else if (verdict->culprit)
        text_add(out, "Threads have piled up in %s.", evidence_words(source));
    else
        text_add(out, "No leak of OS threads shows in %s, among %s of them.",
                 evidence_words(source), count_words(diagnosis->sites.live).text);
    if (virtual > diagnosis->sites.live)
        text_add(out, " There are also %s virtual threads.", count_words(virtual).text);
}

static void add_earlier(const pb_virtual_threads *all, uint64_t live, uint64_t earlier,
                        struct text *out)
{
    if (all->has_earlier && live == earlier)
        text_add(out, " (as in the first dump)");
    else if (all->has_earlier)
        text_add(out, " (%s from %s in the first dump)", live > earlier ? "up" : "down",
                 count_words(earlier).text);
}

static void write_virtual_threads(struct text_builder *builder, const pb_virtual_threads *all)
{
    struct text *out = finding_begin(builder, "Virtual");
    text_add(out, "%s virtual thread%s", count_words(all->live).text, plural(all->live));
    add_earlier(all, all->live, all->earlier, out);
    text_add(out, ". They are not OS threads, and are not in the other counts.");
    for (size_t i = 0; i < all->n_group && i < VIRTUAL_GROUPS_SHOWN; i++) {
        const pb_virtual_group *group = all->group[i];
        out = finding_begin(builder, "");
        text_add(out, "%s", count_words(group->live).text);
        add_earlier(all, group->live, group->earlier, out);
        if (*group->name)
            text_add(out, " named like \"%s\"", name_pattern(group->name).text);
        text_add(out, " %s ", group->live == 1 ? "is" : "are");
        if (!group->stack) {
            text_add(out, "yet to run");
            continue;
        }
        text_add(out, "%s at ", state_words(group->state));
        model_describe_frame(builder->model,
                             code_best_frame(builder->diagnosis->sites.code, group->stack), out);
    }
}

static void add_unseen(const struct diagnosis *diagnosis, struct text *out)
{
    const pb_source *source = diagnosis->model->source;
    if (source->type == SOURCE(JFR))
        text_add(out, "A recording does not show a pool's bounds, nor where the threads from "
                      "before it were started.");
    else if (!diagnosis->sites.live)
        text_add(out, "It has no list of the threads, so who holds them is not known.");
    else if (source->snapshots > 1)
        text_add(out, "Dumps do not show where threads were started, a pool's bounds, or threads "
                      "that came and went between them.");
    else if (source->type == SOURCE(HS_ERR))
        text_add(out, "An hs_err file has the names of threads, but not where or when they were "
                      "started, nor what they were doing.");
    else
        text_add(out, "One dump does not show where threads were started, a pool's bounds, or %s.",
                 source->has_ages ? "the threads that have ended" : "whether their number grows");
    if (source->type != SOURCE(LOG) && diagnosis->sites.live)
        text_add(out, " Threads that native libraries start are not listed.");
    if (source->listed_before_failure_us > FAILURE_RUN_GAP_US && diagnosis->sites.live)
        text_add(out, " The threads are those of %s before the failure.",
                 duration_words((double)source->listed_before_failure_us / 1e6).text);
    else if (diagnosis->sites.at_failure && diagnosis->sites.live && !source->crash)
        text_add(out, " Threads that ended between the failure and a dump are not counted.");
}

static void add_next_step(const struct diagnosis *diagnosis, struct text *out)
{
    const pb_source *source = diagnosis->model->source;
    if (source->crash) {
        if (source->type != SOURCE(HS_ERR))
            text_add(out, "Give the hs_err file too, which has the limits and the threads. ");
        text_add(out,
                 "Start the JVM with the agent. It records the line that builds each pool, and "
                 "every limit at the moment of a failure.");
        return;
    }
    if (source->snapshots == 1 && source->type == SOURCE(THREAD_DUMP) &&
        !diagnosis->sites.at_failure)
        text_add(out, "Take a second dump in a few minutes and give both, for the trend. ");
    text_add(out, "`threadtrace inspect PID` shows the limits. ");
    if (source->type == SOURCE(JFR))
        text_add(out, "The agent also records where each pool is built, and whether it is used.");
    else
        text_add(out, "For the line that builds the threads, run `threadtrace attach PID`, or "
                      "start the JVM with the agent.");
}

void write_source(struct text_builder *builder)
{
    const struct diagnosis *diagnosis = builder->diagnosis;
    const pb_source *source = builder->model->source;
    if (source->crash)
        text_add(finding_begin(builder, "Crash"), "%s", source->crash_text);
    if (source->virtual_threads && source->virtual_threads->live)
        write_virtual_threads(builder, source->virtual_threads);
    if (source->crash && diagnosis->verdict.cause == CAUSE_NONE)
        return;
    add_unseen(diagnosis, finding_begin(builder, "Unseen"));
    add_next_step(diagnosis, finding_begin(builder, "Next"));
    if (!source->crash)
        text_add(
            finding_begin(builder, ""),
            "jstack and jcmd can kill a JVM that is at its limit. `inspect` is safe, and so is "
            "`kill -3 PID`, which prints a dump to the JVM's standard output.");
}
