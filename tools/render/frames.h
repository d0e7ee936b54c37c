/* The `frames` of the interface: innermost first, native frames and then Java ones. */
#pragma once

#include "core/model/model.h"

#include <jansson.h>

/* Room for what model_describe_frame adds. */
#define FRAME_TEXT_BYTES (3 * MAX_NAME_BYTES + 64)
#define ORIGIN_MAX_FRAMES (2 * MAX_DEPTH)

/* Stores the ids of the frames that created an origin's threads, and returns how many. */
size_t origin_frames(const struct model *model, const struct origin *origin,
                     uint32_t ids[ORIGIN_MAX_FRAMES]);

/* These return a new array of strings. */
json_t *json_origin_frames(const struct model *model, const struct origin *origin);
json_t *json_frames(const struct model *model, const uint32_t *ids, size_t count);
