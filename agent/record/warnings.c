#include "record/warnings.h"

#include <sys/param.h>

#define SECOND_US 1000000ULL
#define FIRST_GAP_US (60 * SECOND_US)
#define LONGEST_GAP_US (3600 * SECOND_US)
/* Use must fall this far below the mark before passing it again is news. */
#define REARM_PERCENT 5
/* A leak is logged when the verdict has held this long. Looks come with samples of the limits, so
 * up to 10 seconds apart, and it is in the log within a minute. */
#define LEAK_HOLD_US (40 * SECOND_US)
#define SHORTEST_LOOK_GAP_US (5 * SECOND_US)

static bool backoff_is_over(const struct backoff *backoff, uint64_t now_us)
{
    return now_us - backoff->last_us >= backoff->gap_us;
}

bool backoff_allows(struct backoff *backoff, uint64_t now_us)
{
    if (!backoff_is_over(backoff, now_us))
        return false;
    bool recurring = backoff->gap_us && now_us - backoff->last_us < 2 * LONGEST_GAP_US;
    backoff->gap_us = recurring ? MIN(2 * backoff->gap_us, LONGEST_GAP_US) : FIRST_GAP_US;
    backoff->last_us = now_us;
    return true;
}

static uint64_t key_of(const char *text, uint64_t seed)
{
    return XXH3_64bits_withSeed(text, strlen(text), seed) | 1;
}

static struct limit_latch *latch_of(struct warnings *warnings, uint32_t type, const char *cgroup)
{
    uint64_t key = key_of(type == BUDGET(OUTSIDE) ? "" : cgroup, type);
    struct limit_latch *latch = warnings->latches;
    while (latch->key && latch->key != key && latch < &warnings->latches[MAX_BUDGETS - 1])
        latch++;
    latch->key = key;
    return latch;
}

static uint32_t percent_of(const pb_budget *budget)
{
    return (uint32_t)(budget_fullness(budget) * 100 + 1e-9);
}

/* The budget's latch if its use may be news, else NULL. */
static struct limit_latch *open_latch(struct warnings *warnings, const struct model *model,
                                      const pb_budget *budget)
{
    struct limit_latch *latch = latch_of(warnings, budget->type, budget->cgroup);
    uint32_t percent = percent_of(budget);
    if (percent + REARM_PERCENT < warnings->percent)
        latch->told = false;
    bool open = warnings->percent && percent >= warnings->percent && !latch->told &&
                (model->live >= latch->again_at_live || percent >= latch->again_at_percent) &&
                backoff_is_over(&latch->backoff, model->now_us);
    return open ? latch : NULL;
}

bool warnings_limit_due(struct warnings *warnings, const struct model *model)
{
    bool due = false;
    for (size_t i = 0; model->limits && i < model->limits->n_budget; i++)
        due |= open_latch(warnings, model, model->limits->budget[i]) != NULL;
    return due;
}

/* Leaked threads need not hold much memory to take the last of it, once they hold what is left. */
static bool is_being_filled_by_leak(const struct diagnosis *diagnosis, const pb_budget *memory)
{
    return cause_is_growth(diagnosis->verdict.cause) &&
           limit_thread_memory(&diagnosis->verdict.limit) >= budget_left(memory);
}

bool warnings_take_limit(struct warnings *warnings, const struct diagnosis *diagnosis,
                         const pb_budget *budget)
{
    const struct model *model = diagnosis->model;
    struct limit_latch *latch = open_latch(warnings, model, budget);
    if (!latch)
        return false;
    latch->told = limit_is_a_concern(&diagnosis->verdict.limit, budget) ||
                  is_being_filled_by_leak(diagnosis, budget);
    latch->again_at_live = latch->told ? 0 : model->live + model->live / 8 + 8;
    latch->again_at_percent = percent_of(budget) + REARM_PERCENT;
    return latch->told && backoff_allows(&latch->backoff, model->now_us);
}

/* While no thread starts and nothing is suspected, looks become ever rarer. */
bool warnings_leak_due(struct warnings *warnings, const struct model *model, uint32_t starts)
{
    if (starts != warnings->starts || warnings->suspected_us)
        warnings->look_gap_us = SHORTEST_LOOK_GAP_US;
    if (!warnings->percent || model->now_us < warnings->looked_us + warnings->look_gap_us)
        return false;
    warnings->looked_us = model->now_us;
    warnings->look_gap_us = MIN(2 * warnings->look_gap_us + SECOND_US, LONGEST_GAP_US);
    warnings->starts = starts;
    return true;
}

static const struct site *growing_site(const struct diagnosis *diagnosis)
{
    return cause_is_growth(diagnosis->verdict.cause) ? diagnosis->verdict.culprit : NULL;
}

static struct told_site *find_told(struct warnings *warnings, const struct site *site)
{
    for (size_t i = 0; i < TOLD_SITES; i++)
        if (warnings->told[i].key == key_of(site->label, 0))
            return &warnings->told[i];
    return NULL;
}

static void note_told(struct warnings *warnings, const struct site *site)
{
    struct told_site *told = find_told(warnings, site);
    if (!told)
        told = &warnings->told[warnings->told_count++ % TOLD_SITES];
    *told = (struct told_site){key_of(site->label, 0), site->live + site->unjoined};
    warnings->suspected_us = 0;
}

bool warnings_take_leak(struct warnings *warnings, const struct diagnosis *diagnosis)
{
    const struct site *site = growing_site(diagnosis);
    const struct told_site *told = site ? find_told(warnings, site) : NULL;
    uint64_t now_us = diagnosis->model->now_us;
    if (!site || (told && site->live + site->unjoined < 2 * told->threads)) {
        warnings->suspected_us = 0;
        return false;
    }
    if (!warnings->suspected_us)
        warnings->suspected_us = now_us;
    if (!told && now_us < warnings->suspected_us + LEAK_HOLD_US)
        return false;
    note_told(warnings, site);
    return true;
}

void warnings_note_verdict(struct warnings *warnings, const struct diagnosis *diagnosis)
{
    const struct limit_verdict *limit = &diagnosis->verdict.limit;
    for (size_t i = 0; i < limit->budget_count; i++) {
        const pb_budget *budget = limit->budgets[i];
        if (percent_of(budget) >= warnings->percent && limit_is_a_concern(limit, budget))
            latch_of(warnings, budget->type, budget->cgroup)->told = true;
    }
    if (limit->id == LIMIT_OUTSIDE) /* the next sample will have it as a budget */
        latch_of(warnings, BUDGET(OUTSIDE), "")->told = true;
    if (growing_site(diagnosis))
        note_told(warnings, growing_site(diagnosis));
}
