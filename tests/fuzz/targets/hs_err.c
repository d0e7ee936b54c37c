/* Any bytes as an hs_err file. */
#include "fuzz/fuzz.h"
#include "fuzz/incidents.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_lines("# A fatal error has been detected by the Java Runtime Environment:\n", data, size);
    return 0;
}
