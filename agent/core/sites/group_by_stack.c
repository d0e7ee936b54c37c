/* Gives each origin its site. */
#include "core/sites/internal.h"

#include <sys/param.h>

#define LABEL_BYTES 240
#define DESCRIPTION_BYTES (4 * MAX_NAME_BYTES)
/* From this many pools or threads of one kind on, a line does not just set something up once. */
#define REPEATS 3
/* A line with this many pools repeats, however many different calls lead to it. */
#define MANY_POOLS 32
#define CALLERS_IN_KIND 3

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

static uint64_t key_of(const char *text)
{
    return XXH3_64bits(text, strlen(text));
}

static struct site *find_site(const struct sites *sites, uint64_t key)
{
    return (struct site *)map_get(&sites->by_key, key);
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
    const struct origin *none = model_origin(sites->model, 0);
    *site = (struct site){.label = kept,
                          .name_pattern = "",
                          .origin = none,
                          .anchor = none,
                          .kind = kind,
                          .pool_class = "",
                          .next = sites->first};
    sites->first = site;
    return map_set(&sites->by_key, arena, key, (uintptr_t)site) ? site : NULL;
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

/* A line of an application's or a library's is a site as a whole if it runs again and again. One
 * that starts a whole server has a site for each kind of thread. */
struct keys {
    uint64_t line, kind;
};

static uint64_t kind_of_pool(const struct sites *sites, const struct origin *origin, uint64_t hash)
{
    pb_stack stack = line_stack(sites, origin);
    for (size_t i = 0, own = 0; i < stack.n_frame && own <= CALLERS_IN_KIND; i++) {
        bool is_own = code_is_own(sites->code, stack.frame[i]);
        if (is_own || !own)
            hash = code_hash_line(sites->model, stack.frame[i], hash);
        own += is_own;
    }
    return hash;
}

/* With neither an application frame nor a builder to go by, a server's pools are told apart by
 * their threads' names, as one pool starts workers from many stacks. */
static struct keys keys_of(const struct sites *sites, const struct origin *origin,
                           struct text *label)
{
    const struct model *model = sites->model;
    uint32_t frame = sites->origins[origin->is.id].frame;
    bool native = origin->is.kind != KIND(JAVA);
    if (native) {
        model_describe_frame(model, code_native_frame(model, origin), label);
        text_add(label, "%s", frame ? " from " : "");
    }
    struct pattern pattern = name_pattern(origin->totals.name);
    if (frame)
        model_describe_frame(model, frame, label);
    else if (!native)
        text_add(label, "threads named \"%s\"", pattern.text);

    uint64_t line = key_of(label->data), name = ~key_of(pattern.text);
    if (native)
        return (struct keys){line, line};
    if (origin->is.built_stack)
        return (struct keys){line, kind_of_pool(sites, origin, line)};
    if (!code_is_own(sites->code, frame) && !pattern_is_default(pattern.text))
        return (struct keys){name, name};
    return (struct keys){line, line + name};
}

static bool is_placed_by_stack(const struct origin *origin)
{
    return !kind_is_jvm(origin->is.kind) && origin_has_stacks(origin) &&
           !name_is_jdk_service(origin->totals.name);
}

static bool add_to(struct map *counts, struct arena *arena, uint64_t key, uint64_t more)
{
    return !more || map_set(counts, arena, key, map_get(counts, key) + more);
}

/* Counts the pools or plain threads of each kind, and the pools of each line. */
static bool count_kinds(const struct sites *sites, const struct origin *origin, struct map *counts)
{
    const struct origin_facts *facts = &sites->origins[origin->is.id];
    char buffer[DESCRIPTION_BYTES];
    struct text label = text_over(buffer, sizeof buffer);
    struct keys keys = keys_of(sites, origin, &label);
    uint64_t pools = facts->pools + origin->totals.pools_closed;
    bool pooled = pools || origin->is.built_stack || (facts->newest && facts->newest->is.pool);
    return add_to(counts, sites->arena, keys.kind,
                  pooled ? pools : MAX(origin->totals.created, facts->live)) &&
           add_to(counts, sites->arena, ~keys.line, facts->pools);
}

/* All the workers of a pool are one site, whoever started them. */
static struct site *site_of_its_pool(const struct sites *sites, const struct origin *origin)
{
    const struct origin_facts *facts = &sites->origins[origin->is.id];
    const struct pool *pool =
        facts->newest && !facts->several_pools ? pool_of(sites, facts->newest) : NULL;
    return pool && pool->origin && pool->origin < origin->is.id ? sites->origins[pool->origin].site
                                                                : NULL;
}

static struct site *site_of_stacks(struct sites *sites, const struct origin *origin,
                                   const struct map *counts)
{
    struct origin_facts *facts = &sites->origins[origin->is.id];
    char buffer[DESCRIPTION_BYTES];
    struct text label = text_over(buffer, sizeof buffer);
    struct keys keys = keys_of(sites, origin, &label);
    if (facts->anchor != origin->is.id)
        facts->repeats = sites->origins[facts->anchor].repeats;
    else
        facts->repeats =
            map_get(counts, keys.kind) >= REPEATS || map_get(counts, ~keys.line) >= MANY_POOLS;
    struct site *site = site_of_its_pool(sites, origin);
    uint64_t key = facts->repeats ? keys.line : keys.kind;
    if (!site && !(site = find_site(sites, key)) &&
        (site = add_site(sites, key, buffer, origin->is.kind)))
        site->application = code_is_own(sites->code, facts->frame);
    return site;
}

static struct site *site_for_origin(struct sites *sites, const struct origin *origin,
                                    const struct map *counts)
{
    if (is_placed_by_stack(origin))
        return site_of_stacks(sites, origin, counts);
    const struct thread *newest = sites->origins[origin->is.id].newest;
    uint32_t kind = origin->is.kind;
    if (kind_is_jvm(kind))
        return site_of_kind(sites, newest && kind_is_jvm(newest->is.kind) ? newest->is.kind : kind);
    return origin_has_stacks(origin)
               ? site_of_kind(sites, KIND(VM))
               : site_labelled(sites, "other threads with no recorded stack", kind);
}

static bool note_live_thread(struct sites *sites, const struct thread *thread)
{
    struct origin_facts *facts = &sites->origins[thread->is.origin];
    facts->several_pools |= facts->newest && facts->newest->is.pool != thread->is.pool;
    facts->newest = thread;
    facts->live++;
    facts->staying += thread_stays(sites, thread);
    return !kind_is_jvm(thread->is.kind) || site_of_kind(sites, thread->is.kind);
}

bool group_by_stack(struct sites *sites)
{
    const struct model *model = sites->model;
    model_for_each_thread (model, thread)
        if (is_live(sites, thread) && !note_live_thread(sites, thread))
            return false;
    struct map counts = {0};
    for (uint32_t id = 0; id < model->origin_end; id++) {
        if (!model->origins[id] || !is_placed_by_stack(model->origins[id]))
            continue;
        line_choose(sites, model->origins[id]);
        if (!count_kinds(sites, model->origins[id], &counts))
            return false;
    }
    for (uint32_t id = 0; id < model->origin_end; id++) {
        if (!model->origins[id])
            continue;
        struct origin_facts *facts = &sites->origins[id];
        facts->site = site_for_origin(sites, model->origins[id], &counts);
        if (!facts->site)
            return false;
    }
    map_clear(&counts, sites->arena);
    return true;
}
