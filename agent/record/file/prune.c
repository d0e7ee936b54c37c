#include "record/file/prune.h"

#include "record/file/other_runs.h"

#include <unistd.h>

/* A long run lasted more than this, and more than twice the shortest one in the folder. */
#define BRIEF_US 2000000U
/* Past this, length no longer counts, or old runs would keep out every newer one. */
#define FULL_LENGTH_US 60000000U

/* What makes a run worth keeping. The higher bit counts for more. */
enum {
    RUN_BAD = 1, /* it had a failure, or was killed, or crashed */
    RUN_LONG = 2,
};

static void appraise(struct run *runs)
{
    uint64_t shortest_us = FULL_LENGTH_US;
    for (const struct run *run = runs; run; run = run->hh.next)
        if (!run->live && run->length_us < shortest_us)
            shortest_us = run->length_us;
    for (struct run *run = runs; run; run = run->hh.next) {
        if (run->length_us > FULL_LENGTH_US)
            run->length_us = FULL_LENGTH_US;
        bool is_long = run->length_us == FULL_LENGTH_US ||
                       (run->length_us > BRIEF_US && run->length_us > 2 * shortest_us);
        if (!run->live)
            run->worth =
                (is_long ? RUN_LONG : 0) | (run->label_flags != LABEL_ENDED_WELL ? RUN_BAD : 0);
    }
}

static int descending(uint64_t a, uint64_t b)
{
    return (a < b) - (a > b);
}

static int by_worth(const struct run *a, const struct run *b)
{
    int order = descending(a->reserved, b->reserved);
    order = order ? order : descending(a->worth, b->worth);
    order = order || !a->worth ? order : descending(a->length_us, b->length_us);
    return order ? order : descending(a->end_unix_us, b->end_unix_us);
}

static void reserve_newest(struct run *runs, unsigned worth, unsigned rank)
{
    struct run *newest = NULL;
    for (struct run *run = runs; run; run = run->hh.next)
        if ((run->worth & worth) == worth && (!newest || run->end_unix_us > newest->end_unix_us))
            newest = run;
    if (newest && !newest->reserved)
        newest->reserved = rank;
}

void prune_earlier_runs(const char *pattern, const struct label *current, uint32_t keep,
                        struct arena *scratch)
{
    struct run *runs = other_runs_find(pattern, current, scratch);
    if (!runs)
        return;

    appraise(runs);
    HASH_SORT(runs, by_worth);
    /* Runs of more worth must not keep out the one that someone will come looking for. */
    runs->reserved = 4;
    reserve_newest(runs, RUN_LONG, 3);
    reserve_newest(runs, RUN_BAD, 2);
    reserve_newest(runs, RUN_LONG | RUN_BAD, 1);
    HASH_SORT(runs, by_worth);

    uint32_t seen = 0;
    for (const struct run *run = runs; run; run = run->hh.next)
        if (!run->live && ++seen > keep)
            for (const struct run_file *file = run->files; file; file = file->next)
                unlink(file->path);
}
