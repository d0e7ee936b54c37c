#include "gate/changes.h"

#include "cli/message.h"
#include "core/format/schema.h"
#include "core/sites/names.h"
#include "gate/stable_name.h"
#include "render/json.h"

#define set json_object_set_new

/* Past this many pairs to weigh within one method, sites are paired in order. */
#define MAX_PAIRS (1U << 22)

/* A site, on one side. */
struct entry {
    char *key; /* sites with one key may be the same site */
    const char *label, *name;
    struct pattern pattern;
    long line;
    uint64_t live, pools;
    double growth_per_minute;
};

struct entries {
    struct entry *all;
    size_t count;
};

static struct entry entry_of(const json_t *site, bool by_name)
{
    struct entry entry = {
        .label = json_text_of(site, "label"),
        .name = json_text_of(site, "name"),
        .pattern = name_pattern(json_text_of(site, "name")),
        .live = json_count_of(site, "live"),
        .pools = json_count_of(site, "pools"),
        .growth_per_minute = json_number_value(json_object_get(site, "growth_per_minute")),
    };
    const char *colon = strrchr(entry.label, ':');
    entry.line = colon ? strtol(colon + 1, NULL, 10) : 0;
    bool named = by_name && !strcmp(json_text_of(site, "kind"), kind_name(KIND(JAVA)));
    entry.key = named ? allocated(strdup(entry.pattern.text)) : stable_name(entry.label);
    return entry;
}

static int compare_entries(const void *left, const void *right)
{
    const struct entry *one = left;
    const struct entry *other = right;
    int order = strcmp(one->key, other->key);
    order = order ? order : (one->line > other->line) - (one->line < other->line);
    return order ? order : strcmp(one->pattern.text, other->pattern.text);
}

/* Makes one entry of each run with one key, under the label of its largest. */
static void merge_keys(struct entries *entries)
{
    size_t count = 0;
    uint64_t largest = 0;
    for (const struct entry *each = entries->all; each < entries->all + entries->count; each++) {
        if (!count || strcmp(entries->all[count - 1].key, each->key) != 0) {
            largest = each->live;
            entries->all[count++] = *each;
            continue;
        }
        struct entry *merged = &entries->all[count - 1];
        if (each->live > largest) {
            largest = each->live;
            merged->label = each->label;
        }
        merged->live += each->live;
        merged->pools += each->pools;
        merged->growth_per_minute += each->growth_per_minute;
        free(each->key);
    }
    entries->count = count;
}

static struct entries entries_of(const json_t *sites, bool by_name)
{
    struct entries entries = {.count = json_array_size(sites)};
    entries.all = allocated(calloc(entries.count + 1, sizeof *entries.all));
    for (size_t i = 0; i < entries.count; i++)
        entries.all[i] = entry_of(json_array_get(sites, i), by_name);
    qsort(entries.all, entries.count, sizeof *entries.all, compare_entries);
    if (by_name)
        merge_keys(&entries);
    return entries;
}

static void free_entries(struct entries entries)
{
    for (size_t i = 0; i < entries.count; i++)
        free(entries.all[i].key);
    free(entries.all);
}

struct comparison {
    json_t *changes;
    bool by_name;
};

static const char *change_between(const struct entry *before, const struct entry *after,
                                  bool by_name)
{
    if (!before->live || !after->live)
        return after->live ? "new" : before->live ? "gone" : NULL;
    if (before->live != after->live || (before->pools != after->pools && !by_name))
        return "changed";
    return !by_name && strcmp(before->label, after->label) != 0 ? "moved" : NULL;
}

/* One of the two may be NULL. */
static void add_change(const struct comparison *comparison, const struct entry *before,
                       const struct entry *after)
{
    static const struct entry absent;
    const struct entry *shown = after ? after : before;
    before = before ? before : &absent;
    after = after ? after : &absent;
    const char *change = change_between(before, after, comparison->by_name);
    if (!change)
        return;
    json_t *object = allocated(json_object());
    set(object, "label", json_text(shown->label));
    set(object, "label_before", before->label ? json_text(before->label) : json_null());
    set(object, "name", json_text(after->live ? after->name : before->name));
    set(object, "change", json_text(change));
    set(object, "before", json_unsigned(before->live));
    set(object, "after", json_unsigned(after->live));
    set(object, "pools_before", json_unsigned(before->pools));
    set(object, "pools_after", json_unsigned(after->pools));
    set(object, "growth_per_minute_before", json_real(before->growth_per_minute));
    set(object, "growth_per_minute_after", json_real(after->growth_per_minute));
    json_array_append_new(comparison->changes, object);
}

/* How well two sites of one method fit; 0 if they are different sites. Two pairs whose lines moved
 * outweigh one pair that only shares a line, as when all of the method moved down. */
static uint32_t likeness(const struct entry *before, const struct entry *after)
{
    bool same_name = !strcmp(before->pattern.text, after->pattern.text);
    bool same_line = before->line == after->line;
    if (!same_name && !same_line)
        return 0;
    return 16U * same_name + 2U * same_line + (before->live == after->live);
}

/* An edit moves the lines of a method but keeps their order, so this is the longest common
 * subsequence, by weight. best[i][j] is the most that the sites from i and from j on can score. */
static void align(const struct comparison *comparison, struct entries before, struct entries after)
{
    size_t width = after.count + 1;
    bool weighed = before.count * after.count <= MAX_PAIRS;
    uint32_t *best = weighed ? allocated(calloc((before.count + 1) * width, sizeof *best)) : NULL;
    for (size_t i = weighed ? before.count : 0; i--;) {
        for (size_t j = after.count; j--;) {
            uint32_t *cell = &best[i * width + j];
            uint32_t paired = likeness(&before.all[i], &after.all[j]) + cell[width + 1];
            *cell = cell[1] > cell[width] ? cell[1] : cell[width];
            *cell = paired > *cell ? paired : *cell;
        }
    }
    size_t i = 0;
    size_t j = 0;
    while (i < before.count && j < after.count) {
        const uint32_t *cell = weighed ? &best[i * width + j] : NULL;
        if (cell && *cell == cell[width])
            add_change(comparison, &before.all[i++], NULL);
        else if (cell && *cell == cell[1])
            add_change(comparison, NULL, &after.all[j++]);
        else
            add_change(comparison, &before.all[i++], &after.all[j++]);
    }
    while (i < before.count)
        add_change(comparison, &before.all[i++], NULL);
    while (j < after.count)
        add_change(comparison, NULL, &after.all[j++]);
    free(best);
}

/* Takes the leading entries that have this key. */
static struct entries take(struct entries *rest, const char *key)
{
    struct entries taken = {rest->all, 0};
    while (taken.count < rest->count && !strcmp(rest->all[taken.count].key, key))
        taken.count++;
    rest->all += taken.count;
    rest->count -= taken.count;
    return taken;
}

static uint64_t size_of(const json_t *change)
{
    uint64_t before = json_count_of(change, "before");
    uint64_t after = json_count_of(change, "after");
    return after > before ? after - before : before - after;
}

static int compare_changes(const void *left, const void *right)
{
    const json_t *one = *(json_t *const *)left;
    const json_t *other = *(json_t *const *)right;
    int order = (size_of(one) < size_of(other)) - (size_of(one) > size_of(other));
    return order ? order : strcmp(json_text_of(one, "label"), json_text_of(other, "label"));
}

json_t *changes_between(const json_t *before, const json_t *after, bool by_name)
{
    const struct comparison comparison = {allocated(json_array()), by_name};
    const struct entries sides[] = {entries_of(before, by_name), entries_of(after, by_name)};
    struct entries earlier = sides[0];
    struct entries later = sides[1];
    while (earlier.count || later.count) {
        bool earlier_first =
            !later.count || (earlier.count && strcmp(earlier.all->key, later.all->key) < 0);
        const char *key = earlier_first ? earlier.all->key : later.all->key;
        align(&comparison, take(&earlier, key), take(&later, key));
    }
    free_entries(sides[0]);
    free_entries(sides[1]);
    return json_sorted(comparison.changes, SIZE_MAX, compare_changes);
}
