#include "stacks/peek.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SMALLEST_PAGE_BYTES 4096U
#define NOT_AN_ACTION (-1)

/* The kernel copies the signal mask in, and only then finds that the action is invalid. */
static bool is_readable(uintptr_t page)
{
    return page && syscall(SYS_rt_sigprocmask, NOT_AN_ACTION, page, NULL, sizeof(uint64_t)) != 0 &&
           errno == EINVAL;
}

bool peek_bytes(struct peek *peek, uintptr_t address, void *buffer, size_t bytes)
{
    uintptr_t page = address - address % SMALLEST_PAGE_BYTES;
    do {
        peek->failed = peek->failed || !page || (page != peek->good_page && !is_readable(page));
        peek->good_page = page;
        page += SMALLEST_PAGE_BYTES;
    } while (!peek->failed && page < address + bytes);
    if (!peek->failed)
        memcpy(buffer, (const void *)address, bytes);
    return !peek->failed;
}

uint64_t peek_number(struct peek *peek, uintptr_t address, size_t bytes)
{
    uint64_t number = 0; /* both processors are little-endian */
    peek_bytes(peek, address, &number, bytes);
    return number;
}
