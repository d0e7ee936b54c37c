/* Gives each distinct text, frame, stack and role an id, and defines it in the trace the first
 * time. Any thread may call. Something seen before takes no lock and no memory. An id of 0 means
 * that a table or the ring was full, which is counted.
 *
 * An id here is a ticket of record/tickets.h. The writer gives up those that no live thread uses,
 * and one that is stale by the time that its record is read comes out as "not recorded". */
#pragma once

#include "record/recorder.h"

/* What many threads have in common. */
struct role {
    uint32_t class_name, group, daemon, priority, pool_class, pool_max;
};

/* As the schema's Frame. The first four are texts. */
struct java_frame {
    uint32_t class_name, method, file, source, loader;
    int32_t line;
};

/* Reserves the tables. */
bool intern_init(void);

uint32_t intern_text(const char *value);
/* 0 without a class name or a method. */
uint32_t intern_java_frame(const struct java_frame *key);
uint32_t intern_native_frame(uint32_t library, uint32_t build_id, uint64_t load_address,
                             uint64_t offset);
/* 0 if any frame is: a stack with a hole could put the blame on the wrong line. */
uint32_t intern_stack(const uint32_t *frames, size_t count, bool truncated);
uint32_t intern_role(const struct role *key);

/* Call at each use of an id from a cache. True if it is still good, and then it outlives the next
 * sweep. False for 0. */
bool intern_keep_text(uint32_t id);
bool intern_keep_stack(uint32_t id);
/* The writer calls this one function before each sweep. The ids that it keeps never go stale. */
void intern_on_sweep(void (*keep_roots)(void));

/* Whether there is room for stacks that are only nice to have. */
bool intern_has_room(void);
