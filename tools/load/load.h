/* Opens what a user names. The readers only return errors; this is where they are printed. */
#pragma once

#include "read/trace.h"

/* The runs in some files and folders. Of a run's segments and copies only the newest is kept, as it
 * has the totals since the start. */
struct collection {
    char **paths; /* in the order given; a folder's by name */
    size_t count;
    bool incomplete; /* something could not be read, and was complained of */
};

/* `operands` ends with NULL. A file in a folder that is not a trace is left out. */
struct collection collection_find(char **operands);
void collection_free(struct collection *collection);

/* As trace_read, but it complains of a failure, and of whatever was skipped. */
bool trace_load(const struct trace_request *request, struct trace *trace);
