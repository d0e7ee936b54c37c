/* Any bytes as what the jfr tool prints. */
#include "cli/message.h"
#include "fuzz/fuzz.h"
#include "fuzz/incidents.h"
#include "incident/jfr_events.h"

static void feed(struct scan *scan, struct stack_table *table, struct text *error, char *bytes,
                 size_t size)
{
    struct jfr_events *events = allocated(calloc(1, sizeof *events));
    jfr_events_begin(events, scan, table, error);
    json_walk_feed(&events->walk, bytes, size);
    jfr_events_end(events);
    free(events);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_scan(feed, "", data, size);
    return 0;
}
