/* Gives each origin its site. */
#include "core/sites/internal.h"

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

static struct site *find_site(const struct sites *sites, uint64_t key)
{
    struct site *site;
    HASH_FIND(hh, sites->by_key, &key, sizeof key, site);
    return site;
}

/* A long label keeps its end, which has the file and the line. */
static struct site *add_site(struct sites *sites, uint64_t key, const char *label, uint32_t kind)
{
    struct arena *arena = sites->arena;
    struct site *site = arena_alloc(arena, sizeof *site);
    char *kept = arena_strdup(arena, label + saturating_sub(strlen(label), LABEL_BYTES));
    if (!site || !kept)
        return NULL;
    utf8_repair(kept);
    *site = (struct site){.key = key,
                          .label = kept,
                          .name_pattern = "",
                          .origin = model_origin(sites->model, 0),
                          .kind = kind,
                          .pool_class = "",
                          .activity.doing = ""};
    HASH_ADD(hh, sites->by_key, key, sizeof key, site);
    return site->hh.tbl ? site : NULL;
}

struct site *site_labelled(struct sites *sites, const char *label, uint32_t kind)
{
    struct site *site = find_site(sites, key_of(label));
    return site ? site : add_site(sites, key_of(label), label, kind);
}

struct site *site_of_kind(struct sites *sites, uint32_t jvm_kind)
{
    return site_labelled(sites, jvm_labels[jvm_kind], jvm_kind);
}

struct site *site_find_kind(const struct sites *sites, uint32_t jvm_kind)
{
    return find_site(sites, key_of(jvm_labels[jvm_kind]));
}

/* A parent's frame stands in only for want of an application frame of the origin's own. */
static void choose_frame(struct sites *sites, const struct origin *origin)
{
    struct origin_facts *facts = &sites->origins[origin->is.id];
    facts->frame = code_best_frame(sites->code, origin->is.java_stack, OWNER_USER);
    facts->anchor = origin->is.id;
    const struct origin_facts *parent = &sites->origins[origin->is.parent];
    enum owner inherited = code_owner(sites->code, parent->frame);
    bool no_java = !facts->frame && parent->frame && !origin->is.java_stack;
    if (no_java ||
        (inherited >= OWNER_STRANGER && inherited > code_owner(sites->code, facts->frame))) {
        facts->frame = parent->frame;
        facts->anchor = parent->anchor;
    }
}

/* With no application frame to go by, a server's pools are told apart by their threads' names,
 * as one pool starts workers from many stacks. */
static struct site *site_of_stacks(struct sites *sites, const struct origin *origin)
{
    const struct model *model = sites->model;
    uint32_t frame = sites->origins[origin->is.id].frame;
    bool application = code_owner(sites->code, frame) >= OWNER_STRANGER;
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
    struct site *site = find_site(sites, key);
    if (!site && (site = add_site(sites, key, buffer, origin->is.kind))) {
        site->frame = frame;
        site->application = application;
    }
    return site;
}

static struct site *site_for_origin(struct sites *sites, const struct origin *origin)
{
    const struct thread *newest = sites->origins[origin->is.id].newest;
    uint32_t kind = origin->is.kind;
    if (kind_is_jvm(kind) && newest && kind_is_jvm(newest->is.kind))
        kind = newest->is.kind;
    if (kind_is_jvm(kind))
        return site_of_kind(sites, kind);
    if (!origin_has_stacks(origin))
        return site_labelled(sites, "other threads with no recorded stack", kind);
    choose_frame(sites, origin);
    if (name_is_jdk_service(origin->totals.name))
        return site_of_kind(sites, KIND(VM));
    return site_of_stacks(sites, origin);
}

static bool stays(const struct sites *sites, const struct thread *thread)
{
    const pb_totals *totals = &model_origin(sites->model, thread->is.origin)->totals;
    uint64_t ended = sites->at_failure ? totals->ended_at_failure : totals->ended;
    uint64_t created = sites->at_failure ? totals->created_at_failure : totals->created;
    if (ended <= created / 2 || !totals->ended)
        return true;
    uint64_t age_us = saturating_sub(sites->time_us, thread->is.start_us);
    return age_us / STAYING_LIFETIMES > totals->lifetime_us / totals->ended;
}

static bool note_live_thread(struct sites *sites, const struct thread *thread)
{
    struct origin_facts *facts = &sites->origins[thread->is.origin];
    facts->newest = thread;
    facts->live++;
    facts->staying += stays(sites, thread);
    return !kind_is_jvm(thread->is.kind) || site_of_kind(sites, thread->is.kind);
}

bool group_by_stack(struct sites *sites)
{
    const struct model *model = sites->model;
    sites->origins = arena_alloc(sites->arena, model->origin_end * sizeof(struct origin_facts));
    if (!sites->origins)
        return false;
    model_for_each_thread (model, thread)
        if (is_live(sites, thread) && !note_live_thread(sites, thread))
            return false;
    for (uint32_t id = 0; id < model->origin_end; id++) {
        if (!model->origins[id])
            continue;
        struct origin_facts *facts = &sites->origins[id];
        facts->site = site_for_origin(sites, model->origins[id]);
        if (!facts->site)
            return false;
        facts->next_origin = facts->site->first_origin;
        facts->site->first_origin = id + 1;
        if (origin_has_stacks(model->origins[id]))
            facts->site->staying += facts->staying;
    }
    return true;
}
