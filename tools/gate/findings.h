/* What a gate finds in one JVM after another, gathered as the JSON that docs/testing.md describes
 * so that no model need outlive its turn. */
#pragma once

#include "gate/allow.h"
#include "gate/starter.h"
#include "render/report.h"

struct findings {
    json_t *by_key;
    struct allow *allow;
    uint64_t allowed; /* threads that a pattern excused */
    uint64_t ending;  /* threads that had been told to stop */
};

void findings_add_failure(struct findings *findings, const struct report *report);
void findings_add_leaks(struct findings *findings, const struct diagnosis *diagnosis,
                        struct jvm_role role);
/* `sites` are those at the end of the trace. It passes over the sites that leak. */
void findings_add_leftovers(struct findings *findings, const struct diagnosis *diagnosis,
                            const struct sites *sites, struct jvm_role role);

/* A new array: failures, then leaks, then leftovers, each with the most threads first. With
 * `tests_only` it lacks the leftovers of JVMs in which no test ran. */
json_t *findings_list(const struct findings *findings, bool tests_only);

/* A new array of the lines that would excuse the findings in such a list. */
json_t *findings_allow_lines(const json_t *list);
