/* The frames of one Java stack, innermost first, as they are gathered from any source. */
#pragma once

#include "stacks/intern.h"

struct frame_list {
    struct java_frame *frames;
    uint32_t limit, count;
    uint32_t to_skip; /* innermost frames that are the agent's own */
    bool truncated;
};

/* Declares an empty list with its room on the stack. */
#define FRAME_LIST(name, depth, skipped)                                                           \
    struct java_frame name##_room[depth];                                                          \
    struct frame_list name = {.frames = name##_room, .limit = (depth), .to_skip = (skipped)}

/* Adds a frame of this class for the caller to fill in. It changes `class_name`, which is modified
 * UTF-8. Returns NULL if the frame is left out, as those of lambdas and method handles are, or if
 * the list is full, which sets `truncated`. */
struct java_frame *frame_list_add(struct frame_list *list, char *class_name);
/* The stack's id, or 0. */
uint32_t frame_list_intern(const struct frame_list *list);
/* Whether `other` has all of the list's methods and lines, in order, perhaps among others. */
bool frame_list_within(const struct frame_list *list, const struct frame_list *other);
