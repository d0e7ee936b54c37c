/* Finds out on this machine what became of the JVM whose trace has no ending. */
#pragma once

#include "core/model/model.h"

/* `path` is the trace from which the model was read. */
enum fate fate_find(const char *path, const struct model *model);
