/* The JVM tests show that a patched class verifies and works. These show what is refused. */
#include "probes/java/executor_patch.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

/* Only as much of a class file as the patch reads: three constants, and a constructor. */
static const uint8_t plain[] = "\xca\xfe\xba\xbe\0\0\0\x34\0\5"
                               "\1\0\6<init>\5\0\0\0\0\0\0\0\7\1\0\4Code"
                               "\0\1\0\1\0\0\0\1\0\4\0\0\0\x11\0\1\0\1"
                               "\0\0\0\5\x2a\xb7\0\x09\xb1";
#define PLAIN_BYTES (sizeof plain - 1)

/* From a block of just that size, so that the sanitizer sees any read past its end. */
static bool patch(const uint8_t *file, size_t bytes, uint8_t *patched)
{
    uint8_t *copy = memcpy(malloc(bytes + !bytes), file, bytes);
    bool done = executor_patch(copy, bytes, patched);
    free(copy);
    return done;
}

Test(executor_patch, adds_a_call_once)
{
    uint8_t once[512];
    uint8_t twice[512];
    size_t bytes = PLAIN_BYTES + executor_patch_bytes;
    cr_assert(patch(plain, PLAIN_BYTES, once));
    cr_assert_arr_eq(once + bytes - 21,
                     "\0\0\0\x15\0\1\0\1\0\0\0\x09\x2a\xb7\0\x09\x2a\xb8\0\x0a\xb1", 21);
    cr_assert_not(patch(once, bytes, twice));
}

Test(executor_patch, refuses_a_file_that_is_cut_short_or_has_an_unknown_constant)
{
    uint8_t patched[512];
    for (size_t bytes = 0; bytes < PLAIN_BYTES; bytes++)
        cr_assert_not(patch(plain, bytes, patched), "at %zu", bytes);
    uint8_t odd[sizeof plain];
    memcpy(odd, plain, sizeof plain);
    odd[19] = 99;
    cr_assert_not(patch(odd, PLAIN_BYTES, patched));
}
