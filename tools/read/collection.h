/* From the files and folders that a user names to the runs in them. Of a run's segments and copies
 * only the newest is kept, as it has the totals since the start. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct collection {
    char **paths; /* in the order given; a folder's by name */
    size_t count;
    bool incomplete; /* something could not be read, and was complained of */
};

/* `operands` ends with NULL. A file in a folder that is not a trace is left out. */
struct collection collection_find(char **operands);
void collection_free(struct collection *collection);
