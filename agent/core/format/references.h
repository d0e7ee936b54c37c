/* Which fields of a message hold the ids of definitions. */
#pragma once

#include "core/format/schema.h"

#include <stdbool.h>

/* A definition refers only to earlier tables, and an origin also to its parent. */
enum id_table {
    ID_TEXT,
    ID_FRAME,
    ID_STACK,
    ID_ROLE,
    ID_ORIGIN,
    ID_TABLES
};

/* Ids in each table are below this. */
extern const uint32_t id_limits[ID_TABLES];

typedef void reference_visitor(void *context, enum id_table table, uint32_t *id);

/* Visits each id but 0 that the message refers to. `message` may be NULL. */
void references_each(const void *message, reference_visitor *visit, void *context);

/* The table that the message is a definition in, and its own id. ID_TABLES if it is none. */
enum id_table definition_table(const void *message, uint32_t **id);

bool sweep_keeps(const pb_sweep *sweep, enum id_table table, uint32_t id);
