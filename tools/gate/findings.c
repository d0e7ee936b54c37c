#include "gate/findings.h"

#include "cli/message.h"
#include "core/sites/names.h"
#include "gate/leftover.h"
#include "gate/stable_name.h"
#include "render/frames.h"
#include "render/json.h"

#define set json_object_set_new

#define SEVERAL_TESTS UINT32_MAX

enum answer {
    NOT_ASKED,
    YES,
    NO,
};

/* A thread that counts, unless a pattern excuses it. */
struct suspect {
    const struct site *site;
    const struct thread *thread;
    const struct origin *origin;
    uint32_t test;
};

/* One pass over the sites of one JVM. */
struct search {
    struct findings *findings;
    const struct sites *sites;
    struct jvm_role role;
    bool leaks; /* or else leftovers */
    const struct starter *starters;
    uint8_t *frame_allowed; /* an answer for each frame */
    struct map pools;       /* those already counted */
    struct map tests;       /* by line_key: one more than its suspects' test, or SEVERAL_TESTS */
    struct suspect *suspects;
    size_t count, capacity;
};

/* The caller frees it. */
static char *name_of_frame(const struct model *model, uint32_t frame)
{
    char buffer[FRAME_TEXT_BYTES];
    struct text text = text_over(buffer, sizeof buffer);
    if (frame)
        model_describe_frame(model, frame, &text);
    return stable_name(buffer);
}

static bool frame_is_allowed(const struct search *search, uint32_t frame)
{
    if (!frame || frame >= search->sites->model->frame_end)
        return false;
    if (search->frame_allowed[frame] == NOT_ASKED) {
        enum party party = party_of_frame(search->sites, frame);
        char *name = name_of_frame(search->sites->model, frame);
        bool allowed = party != PARTY_BUILD && party != PARTY_RUNNER &&
                       allow_matches_frame(search->findings->allow, name);
        search->frame_allowed[frame] = allowed ? YES : NO;
        free(name);
    }
    return search->frame_allowed[frame] == YES;
}

/* It asks about everything, so that each pattern that fits is known to have matched. */
static bool is_allowed(const struct search *search, struct suspect suspect)
{
    const pb_origin *origin = &suspect.origin->is;
    bool allowed = allow_matches_name(search->findings->allow, suspect.thread->is.name);
    const uint32_t frames[] = {suspect.site->frame, suspect.test, origin->routine};
    for (size_t i = 0; i < COUNT_OF(frames); i++)
        allowed |= frame_is_allowed(search, frames[i]);
    const uint32_t stacks[] = {origin->built_stack, origin->java_stack};
    for (size_t i = 0; i < COUNT_OF(stacks); i++) {
        const pb_stack *stack = model_stack(search->sites->model, stacks[i]);
        for (size_t j = 0; j < stack->n_frame; j++)
            allowed |= frame_is_allowed(search, stack->frame[j]);
    }
    return allowed;
}

/* The stack that built its pool or else started it, as far out as its test. */
static json_t *frames_of(const struct model *model, struct suspect suspect)
{
    const pb_origin *origin = &suspect.origin->is;
    const pb_stack *stack =
        model_stack(model, origin->built_stack ? origin->built_stack : origin->java_stack);
    size_t count = 0;
    while (count < stack->n_frame && stack->frame[count++] != suspect.test)
        continue;
    return json_frames(model, stack->frame, count);
}

/* Returns the member, which it adds if need be; `*is_new` says so. */
static json_t *member(json_t *object, const char *key, bool *is_new)
{
    *is_new = !json_object_get(object, key);
    if (*is_new)
        json_object_set_new_nocheck(object, key, allocated(json_object()));
    return json_object_get(object, key);
}

static json_t *finding_of(const struct search *search, const struct site *site,
                          const char *site_name, const struct thread *thread)
{
    const char *kind = search->leaks ? "leak" : "leftover";
    char key[FRAME_TEXT_BYTES];
    snprintf(key, sizeof key, "%s %d %s", kind, search->role.tests, site->label);
    bool is_new;
    json_t *finding = member(search->findings->by_key, key, &is_new);
    if (is_new) {
        set(finding, "kind", json_text(kind));
        set(finding, "label", json_text(site->label));
        set(finding, "site", json_text(site_name));
        set(finding, "name", json_text(thread->is.name));
        set(finding, "test_jvm", json_boolean(search->role.tests));
        set(finding, "tests", json_object());
    } else {
        set(finding, "name", json_text(name_pattern(thread->is.name).text));
    }
    return finding;
}

static void count(struct search *search, const char *site_name, struct suspect suspect,
                  const char *test)
{
    json_t *finding = finding_of(search, suspect.site, site_name, suspect.thread);
    uint64_t pool = thread_pool(&suspect.thread->is);
    bool new_pool = pool && !map_get(&search->pools, pool);
    if (new_pool)
        map_set(&search->pools, search->sites->arena, pool, 1);
    json_add_to(finding, "threads", 1);
    json_add_to(finding, "pools", new_pool);
    bool is_new;
    json_t *entry = member(json_object_get(finding, "tests"), test, &is_new);
    if (is_new) {
        set(entry, "test", *test ? json_text(test) : json_null());
        set(entry, "allow", allow_line(site_name, test));
        set(entry, "frames", frames_of(search->sites->model, suspect));
    }
    json_add_to(entry, "threads", 1);
}

/* One line may have several sites, by who called it. */
static uint64_t line_key(const struct site *site)
{
    return XXH3_64bits(site->label, strlen(site->label)) | 1;
}

static void add_suspect(struct search *search, struct suspect suspect)
{
    if (search->count == search->capacity) {
        search->capacity = 2 * search->capacity + 16;
        search->suspects =
            allocated(realloc(search->suspects, search->capacity * sizeof *search->suspects));
    }
    search->suspects[search->count++] = suspect;
    uint64_t earlier = map_get(&search->tests, line_key(suspect.site));
    map_set(&search->tests, search->sites->arena, line_key(suspect.site),
            !earlier || earlier == suspect.test + 1 ? suspect.test + 1 : SEVERAL_TESTS);
}

static void search_site(struct search *search, const struct site *site)
{
    const struct sites *sites = search->sites;
    for (size_t i = 0; i < site->live + (search->leaks ? site->unjoined : 0); i++) {
        const struct thread *thread = site->threads[i];
        const struct origin *origin = model_origin(sites->model, thread->is.origin);
        struct starter starter = search->starters[origin->is.id];
        bool anyones = search->leaks && !search->role.builds;
        if (!anyones && !thread_is_under_test(sites, thread, starter, search->role))
            continue;
        if (!sites->at_failure && !thread->is.ended && thread_is_ending(sites, thread))
            search->findings->ending++;
        else
            add_suspect(search, (struct suspect){site, thread, origin, starter.test});
    }
}

/* What is built once for a JVM belongs to whichever test runs first, and that changes. So a line's
 * test is compared with the patterns only where several tests have left threads. */
static void search_finish(struct search *search)
{
    for (size_t i = 0; i < search->count; i++) {
        struct suspect suspect = search->suspects[i];
        bool by_test = map_get(&search->tests, line_key(suspect.site)) == SEVERAL_TESTS;
        char *site_name = stable_name(suspect.site->label);
        char *test = name_of_frame(search->sites->model, suspect.test);
        bool allowed = is_allowed(search, suspect);
        allowed |= allow_matches_site(search->findings->allow, site_name, by_test ? test : NULL);
        if (allowed)
            search->findings->allowed++;
        else
            count(search, site_name, suspect, test);
        free(test);
        free(site_name);
    }
    free(search->suspects);
}

static struct search search_begin(struct findings *findings, const struct sites *sites,
                                  struct jvm_role role, bool leaks)
{
    return (struct search){
        .findings = findings,
        .sites = sites,
        .role = role,
        .leaks = leaks,
        .starters = starters_find(sites),
        .frame_allowed = allocated(arena_alloc(sites->arena, sites->model->frame_end + 1)),
    };
}

static bool leaks(const struct diagnosis *diagnosis, const struct site *site)
{
    const struct verdict *verdict = &diagnosis->verdict;
    return (verdict->cause == CAUSE_LEAK && site == verdict->culprit) ||
           verdict_on(verdict, site)->trend >= TREND_LEAK;
}

void findings_add_leaks(struct findings *findings, const struct diagnosis *diagnosis,
                        struct jvm_role role)
{
    struct search search = search_begin(findings, &diagnosis->sites, role, true);
    for (size_t i = 0; i < diagnosis->sites.count; i++)
        if (leaks(diagnosis, diagnosis->sites.all[i]))
            search_site(&search, diagnosis->sites.all[i]);
    search_finish(&search);
}

void findings_add_leftovers(struct findings *findings, const struct diagnosis *diagnosis,
                            const struct sites *sites, struct jvm_role role)
{
    struct search search = search_begin(findings, sites, role, false);
    for (size_t i = 0; i < sites->count; i++) {
        const struct site *site = sites->all[i];
        if (!site->live || kind_is_jvm(site->kind))
            continue;
        const struct site *judged = site_of_thread(&diagnosis->sites, site->threads[0]);
        if (!judged->live || !leaks(diagnosis, judged))
            search_site(&search, site);
    }
    search_finish(&search);
}

void findings_add_failure(struct findings *findings, const struct report *report)
{
    const struct diagnosis *diagnosis = report->diagnosis;
    if (!diagnosis->model->failures)
        return;
    bool is_new;
    json_t *finding = member(findings->by_key, diagnosis->headline, &is_new);
    set(finding, "kind", json_text("failure"));
    set(finding, "label", json_text(diagnosis->headline));
    set(finding, "trace", json_text(report->trace->name));
    set(finding, "tests", json_object());
    json_add_to(finding, "threads", diagnosis->model->failures);
}

static int compare_findings(const void *left, const void *right)
{
    const json_t *one = *(json_t *const *)left;
    const json_t *other = *(json_t *const *)right;
    int order = strcmp(json_text_of(one, "kind"), json_text_of(other, "kind"));
    uint64_t threads[] = {json_count_of(one, "threads"), json_count_of(other, "threads")};
    order = order ? order : (threads[0] < threads[1]) - (threads[0] > threads[1]);
    return order ? order : strcmp(json_text_of(one, "label"), json_text_of(other, "label"));
}

static int compare_tests(const void *left, const void *right)
{
    return strcmp(json_text_of(*(json_t *const *)left, "test"),
                  json_text_of(*(json_t *const *)right, "test"));
}

json_t *findings_list(const struct findings *findings, bool tests_only)
{
    json_t *list = allocated(json_array());
    const char *key;
    json_t *finding;
    json_object_foreach(findings->by_key, key, finding)
    {
        if (tests_only && !strcmp(json_text_of(finding, "kind"), "leftover") &&
            json_is_false(json_object_get(finding, "test_jvm")))
            continue;
        json_t *copy = allocated(json_copy(finding));
        json_t *tests = json_values(json_object_get(finding, "tests"));
        set(copy, "tests", json_sorted(tests, SIZE_MAX, compare_tests));
        json_array_append_new(list, copy);
    }
    return json_sorted(list, SIZE_MAX, compare_findings);
}

json_t *findings_allow_lines(const json_t *list)
{
    json_t *lines = allocated(json_object());
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *tests = json_object_get(json_array_get(list, i), "tests");
        for (size_t j = 0; j < json_array_size(tests); j++) {
            json_t *line = json_object_get(json_array_get(tests, j), "allow");
            json_object_set(lines, json_string_value(line), line);
        }
    }
    json_t *array = json_values(lines);
    json_decref(lines);
    return array;
}
