/* Opens what a user names. The readers only return errors; this is where they are printed. */
#pragma once

#include "read/trace.h"

/* The runs in some files and folders. Of a run's segments and copies only the newest is kept, as it
 * has the totals since the start. The dumps, logs and other files of one JVM make one run. */
struct collection {
    /* One for each run: traces in the order given and a folder's by name, then the others. After
     * those, up to `file_count`, come all the files that are not traces. */
    char **paths;
    size_t count, file_count;
    bool incomplete; /* something could not be read, and was complained of */
    struct opened_run *opened;
    struct incidents *incidents;
};

/* `operands` ends with NULL. A folder stands for its traces, or if it has none for the other files
 * in it that can be read. */
struct collection collection_find(char **operands);
void collection_free(struct collection *collection);
/* Points the request at one of the runs. A pipe can be read only once. */
void collection_select(const struct collection *collection, size_t run,
                       struct trace_request *request);

/* As trace_read, but it also takes a thread dump, an hs_err file, a log or a JFR recording. */
bool source_read(const struct trace_request *request, struct trace *trace);
/* The same, but it complains of a failure, and of whatever was skipped. */
bool trace_load(const struct trace_request *request, struct trace *trace);
