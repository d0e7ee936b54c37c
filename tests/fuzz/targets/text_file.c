/* Any bytes as a file of text: gzip, UTF-16, line ends, and what collectors wrap lines in. */
#include "fuzz/fuzz.h"
#include "load/load.h"

#include <stdlib.h>
#include <string.h>

/* One input in 64 is repeated, so that the file has several blocks. */
#define LONG_FILE_BYTES (600U << 10)

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static uint8_t file[LONG_FILE_BYTES];
    if (size > sizeof file || memmem(data, size, "FLR", strlen("FLR")))
        return 0; /* a recording is the jfr tool's to read */
    size_t bytes = 0;
    do {
        memcpy(file + bytes, data, size);
        bytes += size;
    } while (size % 64 == 1 && bytes + size <= sizeof file);
    fuzz_write("input.txt", file, bytes);
    struct trace trace;
    bool read = source_read(&(struct trace_request){.source.path = "input.txt"}, &trace);
    if (read == (trace.error[0] != '\0'))
        abort(); /* a refusal names its cause, and nothing else does */
    trace_free(&trace);
    return 0;
}
