/* Any bytes as thread dumps in text. */
#include "fuzz/fuzz.h"
#include "fuzz/incidents.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_lines(size % 2 ? "Full thread dump\n" : "#1 \"main\"\n", data, size);
    return 0;
}
