/* What the steps of limit_judge share: the evidence, and the decision that is drawn from it. */
#pragma once

#include "core/base/words.h"
#include "core/diagnose/limit.h"
#include "core/limits/budget.h"

/* The values of verdict.limit. Those before LIMIT_STACK_SIZE are the types of budget. */
enum limit {
    LIMIT_STACK_SIZE = BUDGET_TYPES,
    LIMIT_SECCOMP,
    LIMIT_OUTSIDE,
    LIMIT_UNKNOWN,
    LIMIT_NONE,
};

/* How a limit ended a JVM that threw nothing. */
enum death {
    DEATH_NONE,
    DEATH_AT_START_UP, /* it could not reserve its memory */
    DEATH_FATAL,
    DEATH_KILLED, /* or is about to be */
};

#define LIMIT_BIT(limit) (1U << (limit))
#define SENTENCE_BYTES 1536

struct limit_case {
    const struct model *model;
    struct arena *scratch;
    bool out_of_room;

    const pb_failure *failure; /* or NULL */
    const pb_limits *limits;   /* never NULL */
    const pb_budget **budgets; /* those of known types, fullest first */
    size_t budget_count;
    uint64_t stack_bytes; /* of the thread that failed, else of the latest */
    uint64_t ended;       /* threads that were there at the failure, but not in `limits` */
    uint64_t more_threads;
    bool came_up; /* the JVM got as far as running Java */

    uint32_t limit;                 /* an enum limit or a type of budget */
    const pb_budget *budget;        /* the one that refused, or NULL */
    uint64_t unseen;                /* its tasks that cannot be seen, known only by the refusal */
    uint32_t candidates, ruled_out; /* sets of LIMIT_BIT */
    enum death death;
    const pb_holder *zombies; /* the largest group, if zombies are the cause */
};

/* In the order in which they run. */
void limit_decide(struct limit_case *c);
void limit_find_holders(struct limit_case *c, struct limit_verdict *verdict);
void limit_write_fix(struct limit_case *c, struct text *out);

/* These note a full arena in the case; the first then returns NULL, and the second "". */
void *case_alloc(struct limit_case *c, size_t bytes);
const char *case_keep(struct limit_case *c, const char *text);

/* "cgroup pids.max", "vm.max_map_count" and so on. */
const char *budget_title(const pb_budget *budget);
/* "1,024" or "1.5 GiB", as fits the budget. */
void text_add_amount(struct text *out, const pb_budget *budget, uint64_t amount);
/* What the holders of this type have together. */
uint64_t budget_held_by(const pb_budget *budget, uint32_t holder_type);
/* The largest of them that has a name, or NULL. */
const pb_holder *budget_largest_holder(const pb_budget *budget, uint32_t holder_type);
/* Whether a library's thread-local storage is why the stack was refused. */
bool case_blames_tls(const struct limit_case *c);
/* What the JVM takes of a budget at once as it starts, for its heap, classes and code. */
uint64_t case_start_up_bytes(const struct limit_case *c, const pb_budget *budget);
/* The value of a JVM flag, or 0. */
uint64_t case_flag(const struct limit_case *c, const char *name);
