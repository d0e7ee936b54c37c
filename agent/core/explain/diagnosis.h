/* From a model to a diagnosis: its sites, the verdict on them, and that verdict in words. The agent
 * and the tool share it. It needs no malloc: all that it returns lives in the scratch arena or the
 * model, and is good until either changes. Strings are unescaped and never NULL. */
#pragma once

#include "core/verdict/verdict.h"

/* One statement of the conclusion. An empty heading continues the one before. */
struct finding {
    const char *heading; /* "Limit", "Cause", "Culprit", "Thrown", "Fix" and so on */
    const char *text;
};

#define MAX_FINDINGS 32

struct diagnosis {
    const struct model *model;
    struct sites sites;
    struct verdict verdict;

    /* The conclusion in words, the same in the JVM's log and in every report. */
    const char *headline;
    const char *culprit; /* the line to edit, or NULL: the culprit site's, or where it is stuck */
    struct finding findings[MAX_FINDINGS];
    size_t finding_count;
};

/* `packages` holds the user's own package prefixes, separated by ':'; NULL takes those recorded in
 * the trace. It describes the latest failure, unless another fault has come up since. Returns NULL
 * if the scratch arena is too small. */
struct diagnosis *diagnose(const struct model *model, const char *packages, struct arena *scratch);
/* The same for the present, even after a failure: for warnings and metrics. */
struct diagnosis *diagnose_now(const struct model *model, const char *packages,
                               struct arena *scratch);

/* As in JSON: "pool-growth", "warm-up" and so on. */
const char *cause_name(enum cause cause);
const char *trend_name(enum trend trend);
/* "waiting", "blocked on a lock" and so on, of a sample's state. */
const char *state_words(uint32_t state);
