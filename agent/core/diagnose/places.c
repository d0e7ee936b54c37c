/* Gives each origin its site. */
#include "core/diagnose/internal.h"

#define LABEL_BYTES 240
#define DESCRIPTION_BYTES (4 * MAX_NAME_BYTES)
/* A thread stays once it is this many times as old as the ended ones of its origin became. */
#define STAYING_LIFETIMES 4

static const char *const jvm_labels[] = {
    [KIND(PRIMORDIAL)] = "JVM: launcher",
    [KIND(MAIN)] = "JVM: main",
    [KIND(GC)] = "JVM: GC",
    [KIND(COMPILER)] = "JVM: compiler",
    [KIND(VM)] = "JVM: services",
    [KIND(AGENT)] = "threadtrace",
};

bool kind_is_jvm(uint32_t kind)
{
    return kind < COUNT_OF(jvm_labels) && jvm_labels[kind];
}

bool origin_has_stacks(const struct origin *origin)
{
    return origin->is.java_stack || origin->is.native_stack || origin->is.routine;
}

static uint64_t key_of(const char *text)
{
    return XXH3_64bits(text, strlen(text));
}

static struct group *find_group(const struct grouping *grouping, uint64_t key)
{
    struct group *group;
    HASH_FIND(hh, grouping->groups, &key, sizeof key, group);
    return group;
}

/* A long label keeps its end, which has the file and the line. */
static struct group *add_group(struct grouping *grouping, uint64_t key, const char *label,
                               uint32_t kind)
{
    struct arena *arena = grouping->arena;
    struct group *group = arena_alloc(arena, sizeof *group);
    char *kept = arena_strdup(arena, label + saturating_sub(strlen(label), LABEL_BYTES));
    if (!group || !kept)
        return NULL;
    utf8_repair(kept);
    group->key = key;
    group->site = (struct site){.label = kept,
                                .name_pattern = "",
                                .origin = model_origin(grouping->model, 0),
                                .kind = kind,
                                .pool_class = "",
                                .activity.doing = ""};
    HASH_ADD(hh, grouping->groups, key, sizeof key, group);
    return group->hh.tbl ? group : NULL;
}

struct group *group_labelled(struct grouping *grouping, const char *label, uint32_t kind)
{
    struct group *group = find_group(grouping, key_of(label));
    return group ? group : add_group(grouping, key_of(label), label, kind);
}

struct group *group_of_kind(struct grouping *grouping, uint32_t jvm_kind)
{
    return group_labelled(grouping, jvm_labels[jvm_kind], jvm_kind);
}

/* A parent's frame stands in only for want of an application frame of the origin's own. */
static void choose_frame(struct grouping *grouping, const struct origin *origin)
{
    struct place *place = &grouping->places[origin->is.id];
    place->frame = code_best_frame(grouping->code, origin->is.java_stack, OWNER_USER);
    place->anchor = origin->is.id;
    const struct place *parent = &grouping->places[origin->is.parent];
    enum owner inherited = code_owner(grouping->code, parent->frame);
    bool no_java = !place->frame && parent->frame && !origin->is.java_stack;
    if (no_java ||
        (inherited >= OWNER_STRANGER && inherited > code_owner(grouping->code, place->frame))) {
        place->frame = parent->frame;
        place->anchor = parent->anchor;
    }
}

/* With no application frame to go by, a server's pools are told apart by their threads' names,
 * as one pool starts workers from many stacks. */
static struct group *group_of_stacks(struct grouping *grouping, const struct origin *origin)
{
    const struct model *model = grouping->model;
    uint32_t frame = grouping->places[origin->is.id].frame;
    bool application = code_owner(grouping->code, frame) >= OWNER_STRANGER;
    char buffer[DESCRIPTION_BYTES];
    struct text label = text_over(buffer, sizeof buffer);
    bool native = origin->is.kind != KIND(JAVA);
    if (native) {
        model_describe_frame(model, code_native_frame(model, origin), &label);
        text_add(&label, "%s", frame ? " from " : "");
    }
    struct pattern pattern = name_pattern(origin->totals.name);
    if (frame)
        model_describe_frame(model, frame, &label);
    else if (!native)
        text_add(&label, "threads named \"%s\"", pattern.text);

    bool by_name = !application && !native && !pattern_is_default(pattern.text);
    uint64_t key = by_name ? ~key_of(pattern.text) : key_of(buffer);
    struct group *group = find_group(grouping, key);
    if (!group && (group = add_group(grouping, key, buffer, origin->is.kind))) {
        group->site.frame = frame;
        group->site.application = application;
    }
    return group;
}

static struct group *group_of_origin(struct grouping *grouping, const struct origin *origin)
{
    const struct thread *newest = grouping->places[origin->is.id].newest;
    uint32_t kind = origin->is.kind;
    if (kind_is_jvm(kind) && newest && kind_is_jvm(newest->is.kind))
        kind = newest->is.kind;
    if (kind_is_jvm(kind))
        return group_of_kind(grouping, kind);
    if (!origin_has_stacks(origin))
        return group_labelled(grouping, "other threads with no recorded stack", kind);
    choose_frame(grouping, origin);
    if (name_is_jdk_service(origin->totals.name))
        return group_of_kind(grouping, KIND(VM));
    return group_of_stacks(grouping, origin);
}

static bool stays(const struct grouping *grouping, const struct thread *thread)
{
    const pb_totals *totals = &model_origin(grouping->model, thread->is.origin)->totals;
    uint64_t ended = grouping->at_failure ? totals->ended_at_failure : totals->ended;
    uint64_t created = grouping->at_failure ? totals->created_at_failure : totals->created;
    if (ended <= created / 2 || !totals->ended)
        return true;
    uint64_t age_us = saturating_sub(grouping->time_us, thread->is.start_us);
    return age_us / STAYING_LIFETIMES > totals->lifetime_us / totals->ended;
}

static bool note_live_thread(struct grouping *grouping, const struct thread *thread)
{
    struct place *place = &grouping->places[thread->is.origin];

    place->newest = thread;
    place->live++;
    place->staying += stays(grouping, thread);
    return !kind_is_jvm(thread->is.kind) || group_of_kind(grouping, thread->is.kind);
}

bool origins_place(struct grouping *grouping)
{
    const struct model *model = grouping->model;
    grouping->places = arena_alloc(grouping->arena, model->origin_end * sizeof(struct place));
    if (!grouping->places)
        return false;
    model_for_each_thread (model, thread)
        if (is_live(grouping, thread) && !note_live_thread(grouping, thread))
            return false;
    for (uint32_t id = 0; id < model->origin_end; id++) {
        if (!model->origins[id])
            continue;
        struct place *place = &grouping->places[id];
        place->group = group_of_origin(grouping, model->origins[id]);
        if (!place->group)
            return false;
        place->next_origin = place->group->first_origin;
        place->group->first_origin = id + 1;
        if (origin_has_stacks(model->origins[id]))
            place->group->staying += place->staying;
    }
    return true;
}

struct group *group_of_thread(const struct grouping *grouping, const struct thread *thread)
{
    const struct origin *origin = model_origin(grouping->model, thread->is.origin);
    struct group *own = grouping->places[origin->is.id].group;
    if (origin_has_stacks(origin) && !kind_is_jvm(origin->is.kind))
        return own;
    struct group *group = NULL;
    if (kind_is_jvm(thread->is.kind))
        group = find_group(grouping, key_of(jvm_labels[thread->is.kind]));
    else if (!origin_has_stacks(origin))
        group = namesakes_group(grouping, thread);
    return group ? group : own;
}
