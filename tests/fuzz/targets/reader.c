/* Any bytes as a trace's file: gzip, framing, and the search past damage. */
#include "fuzz/fuzz.h"
#include "read/trace.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_write("input.ttrace", data, size);
    struct trace trace;
    bool read = trace_read(&(struct trace_request){.source.path = "input.ttrace"}, &trace);
    if (read == (trace.error[0] != '\0'))
        abort(); /* a refusal names its cause, and nothing else does */
    trace_free(&trace);
    return 0;
}
