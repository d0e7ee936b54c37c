/* The two questions that make a live thread a leftover: whether the code under test started it,
 * and whether it is just ending. */
#pragma once

#include "gate/starter.h"

bool thread_is_under_test(const struct sites *sites, const struct thread *thread,
                          struct starter starter, struct jvm_role role);

/* By the sample that the agent takes as the JVM exits. */
bool thread_is_ending(const struct sites *sites, const struct thread *thread);
