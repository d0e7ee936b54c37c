/* Whether a JVM has room for more threads. One whose attach listener cannot start dies of it. */
#pragma once

#include "cli/target.h"

#include <stdint.h>

/* On false, both have explained why not. */

/* For the listener and the agent's writer, with enough over that the JVM's own threads cannot take
 * the last of it while we signal. */
bool room_for_listener(const struct target *target, uint64_t stack_bytes);
/* For the writer alone. If that fails all the same, the JVM lives. */
bool room_for_writer(const struct target *target);
