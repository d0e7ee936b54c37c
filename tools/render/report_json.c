/* The report as JSON. */
#include "cli/message.h"
#include "core/explain/limit_text.h"
#include "core/sites/lines.h"
#include "core/sites/names.h"
#include "render/frames.h"
#include "render/json.h"
#include "render/report.h"

#define set json_object_set_new

static json_t *frame_json(const struct model *model, uint32_t frame)
{
    if (!frame)
        return json_null();
    char buffer[FRAME_TEXT_BYTES];
    struct text text = text_over(buffer, sizeof buffer);
    model_describe_frame(model, frame, &text);
    return json_text(buffer);
}

struct frame_list {
    const struct model *model;
    json_t *frames;
};

static void append_frame(void *context, uint32_t frame)
{
    const struct frame_list *list = context;
    if (frame)
        json_array_append_new(list->frames, frame_json(list->model, frame));
}

json_t *report_frames_json(const struct diagnosis *diagnosis, const struct site *site)
{
    struct frame_list list = {diagnosis->model, allocated(json_array())};
    origin_each_frame(&diagnosis->sites, site->origin, append_frame, &list);
    return list.frames;
}

static json_t *count_or_null(uint64_t count)
{
    return count ? json_unsigned(count) : json_null();
}

static json_t *text_or_null(const char *text)
{
    return *text ? json_text(text) : json_null();
}

static json_t *label_or_null(const struct site *site)
{
    return site ? json_text(site->label) : json_null();
}

static json_t *stack_json(const struct model *model, uint32_t id)
{
    const pb_stack *stack = model_stack(model, id);
    return json_frames(model, stack->frame, stack->n_frame);
}

static json_t *activity_json(const struct model *model, const struct activity *activity)
{
    if (!activity->sampled)
        return json_null();
    json_t *object = allocated(json_object());
    set(object, "sampled", json_unsigned(activity->sampled));
    set(object, "idle", json_unsigned(activity->idle));
    const struct spot *spot = &activity->spots[0];
    set(object, "alike", json_unsigned(spot->count));
    set(object, "doing",
        spot->count ? json_text(state_words(spot->example->is.state)) : json_null());
    set(object, "at", frame_json(model, spot->frame));
    set(object, "frames", stack_json(model, spot->count ? spot->example->is.stack : 0));
    return object;
}

json_t *report_site_json(const struct diagnosis *diagnosis, const struct site *site)
{
    json_t *object = allocated(json_object());
    set(object, "label", json_text(site->label));
    set(object, "name", json_text(site->name_pattern));
    set(object, "kind", json_text(kind_name(site->kind)));
    set(object, "application", json_boolean(site->application));
    set(object, "live", json_unsigned(site->live));
    set(object, "created", json_unsigned(site->created));
    set(object, "by_name", json_unsigned(site->by_name));
    set(object, "unjoined", json_unsigned(site->unjoined));
    set(object, "attaches", json_unsigned(site->attaches));
    set(object, "failures", json_unsigned(site->failures));
    set(object, "mean_lifetime_us",
        site->ended ? json_unsigned(site->lifetime_us / site->ended) : json_null());
    set(object, "pools", json_unsigned(site->pools));
    set(object, "pools_built", json_unsigned(site->pools + site->pools_closed));
    set(object, "pools_closed", json_unsigned(site->pools_closed));
    set(object, "loaders", count_or_null(site->loaders));
    set(object, "largest_pool", json_unsigned(site->largest_pool));
    set(object, "pool_class", text_or_null(site->pool_class));
    set(object, "pool_max", count_or_null(site->pool_max));
    set(object, "rule",
        kind_is_jvm(site->kind)
            ? json_null()
            : json_text(rule_name(verdict_on(&diagnosis->verdict, site)->rule)));
    set(object, "trend", json_text(trend_name(verdict_on(&diagnosis->verdict, site)->trend)));
    set(object, "growth_per_minute",
        json_real(verdict_on(&diagnosis->verdict, site)->growth_per_minute));
    set(object, "stack_size", json_unsigned(site->stack_bytes));
    set(object, "reserved_bytes", json_unsigned(site->reserved_bytes));
    set(object, "resident_bytes", count_or_null(site->resident_bytes));
    set(object, "deepest_bytes", count_or_null(site->deepest_bytes));
    set(object, "activity", activity_json(diagnosis->model, &site->activity));
    set(object, "routine", frame_json(diagnosis->model, site->origin->is.routine));
    set(object, "frames", report_frames_json(diagnosis, site));
    uint32_t built = site->origin->is.built_stack;
    set(object, "built_frames", built ? stack_json(diagnosis->model, built) : json_null());
    return object;
}

static json_t *limit_json(uint32_t id, uint64_t used, uint64_t max, bool in_bytes,
                          const char *where)
{
    return allocated(json_pack("{sssososs so}", "limit", limit_row(id)->name, "used",
                               json_unsigned(used), "max", json_unsigned(max), "unit",
                               in_bytes ? "bytes" : "count", "where", json_text(where)));
}

static json_t *names_json(limit_set limits)
{
    json_t *array = allocated(json_array());
    while (limits)
        json_array_append_new(array, json_text(limit_set_take(&limits)->name));
    return array;
}

json_t *report_verdict_json(const struct diagnosis *diagnosis)
{
    const struct limit_verdict *limit = &diagnosis->verdict.limit;
    json_t *object = limit_json(limit->id, limit->used, limit->max, limit->in_bytes, limit->where);
    set(object, "cause", json_text(cause_name(diagnosis->verdict.cause)));
    set(object, "rule", json_text(rule_name(diagnosis->verdict.rule)));
    set(object, "culprit", diagnosis->culprit ? json_text(diagnosis->culprit) : json_null());
    const struct site *culprit = diagnosis->verdict.culprit;
    set(object, "site", culprit ? json_unsigned(culprit->rank) : json_null());
    set(object, "thrower", label_or_null(diagnosis->verdict.thrower));
    set(object, "bystander", json_boolean(diagnosis->verdict.bystander));
    set(object, "seconds_left",
        diagnosis->verdict.seconds_left < 0 ? json_null()
                                            : json_real(diagnosis->verdict.seconds_left));
    set(object, "hidden_limit", json_boolean(limit->has_hidden_limit));
    set(object, "safe_xss_bytes", count_or_null(diagnosis->verdict.safe_xss_bytes));
    set(object, "candidates", names_json(limit->candidates));
    set(object, "ruled_out", names_json(limit->ruled_out));
    set(object, "headline", json_text(diagnosis->headline));
    json_t *findings = allocated(json_array());
    for (size_t i = 0; i < diagnosis->finding_count; i++)
        json_array_append_new(findings, json_pack("{soso}", "heading",
                                                  json_text(diagnosis->findings[i].heading), "text",
                                                  json_text(diagnosis->findings[i].text)));
    set(object, "findings", findings);
    return object;
}

static void set_limits(json_t *object, const struct limit_verdict *limit)
{
    json_t *budgets = allocated(json_array());
    for (size_t i = 0; i < limit->budget_count; i++) {
        const pb_budget *budget = limit->budgets[i];
        json_t *each = limit_json(budget->type, budget->used, budget->max, budget_in_bytes(budget),
                                  budget_where(budget));
        set(each, "room", json_unsigned(budget_room(budget, limit->stack_bytes)));
        json_array_append_new(budgets, each);
    }
    set(object, "limits", budgets);
    json_t *holders = allocated(json_array());
    for (size_t i = 0; i < limit->shares.count; i++) {
        const struct holder *holder = &limit->shares.holders[i];
        char buffer[HOLDER_LABEL_BYTES];
        struct text label = text_over(buffer, sizeof buffer);
        limit_add_holder(limit, holder, &label);
        json_array_append_new(holders, json_pack("{soso}", "label", json_text(buffer), "amount",
                                                 json_unsigned(holder->amount)));
    }
    set(object, "holders", holders);
}

static json_t *virtual_group_json(const struct model *model, const pb_virtual_group *group)
{
    const pb_stack *stack = model_stack(model, group->stack);
    bool has_earlier = model->source->virtual_threads->has_earlier;
    json_t *object = allocated(json_object());
    set(object, "name", json_text(name_pattern(group->name).text));
    set(object, "live", json_unsigned(group->live));
    set(object, "earlier", has_earlier ? json_unsigned(group->earlier) : json_null());
    set(object, "frames", json_frames(model, stack->frame, stack->n_frame));
    return object;
}

static json_t *virtual_threads_json(const struct model *model)
{
    const pb_virtual_threads *threads = model->source->virtual_threads;
    if (!threads)
        return json_null();
    json_t *object = allocated(json_object()), *groups = allocated(json_array());
    set(object, "live", json_unsigned(threads->live));
    set(object, "earlier", threads->has_earlier ? json_unsigned(threads->earlier) : json_null());
    for (size_t i = 0; i < threads->n_group; i++)
        json_array_append_new(groups, virtual_group_json(model, threads->group[i]));
    set(object, "groups", groups);
    return object;
}

json_t *report_json(const struct report *report)
{
    const struct diagnosis *diagnosis = report->diagnosis;
    const struct model *model = diagnosis->model;
    json_t *object = allocated(json_object());
    set(object, "verdict", report_verdict_json(diagnosis));
    set(object, "source", json_text(report_source_name(model)));
    set(object, "failures", json_unsigned(model->failures));
    set(object, "lost_events", json_unsigned(report_lost_events(model)));
    set(object, "skipped_bytes",
        json_unsigned(report->trace ? report->trace->skipped_bytes + report->trace->cut_bytes : 0));
    set(object, "notes", report_notes(report));
    set(object, "time_unix_us",
        model->process->start_unix_us || !model_is_from_files(model)
            ? json_unsigned(process_unix_us(model->process, diagnosis->sites.time_us))
            : json_null());
    set(object, "live", json_unsigned(diagnosis->sites.live));
    set(object, "virtual_threads", virtual_threads_json(model));
    set(object, "peak_live", json_unsigned(model->peak_live));
    set(object, "process", json_message(model->process));
    set(object, "exit", model->exit ? json_message(model->exit) : json_null());
    set(object, "earlier_run", model->earlier_run ? json_message(model->earlier_run) : json_null());
    set_limits(object, &diagnosis->verdict.limit);
    set(object, "site_count", json_unsigned(diagnosis->sites.count));
    json_t *sites = allocated(json_array());
    for (size_t i = 0; i < diagnosis->sites.count && (!report->max_sites || i < report->max_sites);
         i++)
        json_array_append_new(sites, report_site_json(diagnosis, diagnosis->sites.all[i]));
    set(object, "sites", sites);
    return object;
}
