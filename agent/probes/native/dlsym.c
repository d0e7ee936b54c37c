/* Hooks libraries that are loaded later. Wrapping dlopen would change which library seems to call
 * it, and so where it searches. But apart from constructors, no code of a new library runs before
 * someone has looked it up with dlsym. */
#include "probes/native/hooks.h"

#include <dlfcn.h>
#include <errno.h>

void dlsym_prelude(void);
void *dlsym_wrapper(void *library, const char *name);

__attribute__((used)) void dlsym_prelude(void)
{
    int errno_before = errno;
    if (recorder_active() && got_refresh())
        recorder_expect_change(); /* a constructor may have started threads */
    errno = errno_before;
}

/* dlsym looks at its return address too, for RTLD_NEXT, so it has to be reached by a jump. */
__asm__(".pushsection .text\n"
        ".p2align 4\n"
        ".hidden dlsym_wrapper\n"
        ".globl dlsym_wrapper\n"
        ".type dlsym_wrapper, %function\n"
        "dlsym_wrapper:\n"
        ".cfi_startproc\n"
#if defined(__x86_64__)
        "endbr64\n"
        "sub $24, %rsp\n"
        ".cfi_adjust_cfa_offset 24\n"
        "mov %rdi, (%rsp)\n"
        "mov %rsi, 8(%rsp)\n"
        "call dlsym_prelude\n"
        "mov (%rsp), %rdi\n"
        "mov 8(%rsp), %rsi\n"
        "add $24, %rsp\n"
        ".cfi_adjust_cfa_offset -24\n"
        "jmp *dlsym@GOTPCREL(%rip)\n"
#elif defined(__aarch64__)
        "stp x29, x30, [sp, -32]!\n"
        ".cfi_adjust_cfa_offset 32\n"
        ".cfi_rel_offset x30, 8\n"
        "stp x0, x1, [sp, 16]\n"
        "bl dlsym_prelude\n"
        "ldp x0, x1, [sp, 16]\n"
        "ldp x29, x30, [sp], 32\n"
        ".cfi_adjust_cfa_offset -32\n"
        ".cfi_restore x30\n"
        "b dlsym\n"
#endif
        ".cfi_endproc\n"
        ".size dlsym_wrapper, . - dlsym_wrapper\n"
        ".popsection\n");

struct hook dlsym_hook = {.symbol = "dlsym", .variants = {dlsym_wrapper}, .next = {dlsym}};
