/* Descriptors held in reserve, so that the writer can open files when the JVM has used up the
 * rest. Only the writer calls these. */
#pragma once

#include "core/base/descriptor.h"

struct spares {
    struct held_file held[3];
};

void spares_take(struct spares *spares);
/* Call before opening files, and take them again afterwards. */
void spares_release(struct spares *spares);
