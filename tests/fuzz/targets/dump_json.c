/* Any bytes as thread dumps in JSON. */
#include "fuzz/fuzz.h"
#include "fuzz/incidents.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_lines(size && *data == '{' ? "" : "{\"threads\":[", data, size);
    return 0;
}
