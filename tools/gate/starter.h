/* Who started a thread, read from the stacks that built its pool, started it and started its
 * ancestors; and what part a JVM plays in a build. */
#pragma once

#include "core/sites/sites.h"

enum party {
    PARTY_JDK,
    PARTY_BUILD,  /* a build tool or a Java agent, and the libraries that they call */
    PARTY_RUNNER, /* a test framework, or the part of a build tool that drives one */
    PARTY_CODE,   /* any other code */
    PARTY_TESTED, /* code that a runner called; never the party of a mere frame */
};

struct starter {
    enum party party;
    uint32_t test; /* the frame of the test or set-up method that led to it, or 0 */
};

enum party party_of_frame(const struct sites *sites, uint32_t frame);

/* The starter of each origin, by id, in the sites' arena. */
const struct starter *starters_find(const struct sites *sites);

/* Whether the JDK runs the thread for itself, whoever's call made it start. */
bool thread_is_the_jdks(const struct model *model, const struct thread *thread);

struct jvm_role {
    bool builds;       /* it is a build tool's */
    bool tests;        /* tests ran in it */
    bool runs_program; /* neither, and its code started a thread */
};

struct jvm_role jvm_role_of(const struct sites *sites);
