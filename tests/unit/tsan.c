/* Lets Criterion run under ThreadSanitizer. It maps the memory that it shares with a test at
 * 0x200000000000 + rand_r() * 16 MiB, nearly all of which is the sanitizer's. This steers it to a
 * range that the sanitizer leaves to the program. */
#include <stdlib.h>

#ifdef __SANITIZE_THREAD__
__attribute__((visibility("default"))) int rand_r(unsigned *seed)
{
    enum {
        FIRST_SLOT = (0x566000000000 - 0x200000000000) >> 24,
        SLOTS = 4096
    };
    return FIRST_SLOT + (int)(++*seed % SLOTS);
}
#endif
