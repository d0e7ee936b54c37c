/* Any bytes as a log that has the error. */
#include "fuzz/fuzz.h"
#include "fuzz/incidents.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_lines("java.lang.OutOfMemoryError: unable to create native thread\n", data, size);
    return 0;
}
