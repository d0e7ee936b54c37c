#include "record/libc_threads.h"

#include "core/base/descriptor.h"
#include "record/libc.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A control block is the structure that a pthread_t points to. */
#define GLIBC_CONTROL_MAX_BYTES 4096
#define MUSL_CONTROL_MAX_BYTES 256
#define MUSL_LIST_TRIES 3
#define MUSL_LIST_MAX_THREADS (1U << 18)

/* Four neighbours in a control block. */
union stack_block {
    struct {
        uint64_t address, bytes, guard_bytes, asked_guard_bytes;
    } glibc;
    struct {
        uint64_t top, bytes, guard_bytes, result;
    } musl;
};

/* The start of musl's control block. Which way the link leads round the list of all threads depends
 * on the processor and the version. Before 1.1.22 there is no list, and it is null. */
struct musl_head {
    uint64_t self, unused, link;
    uint32_t numbers[12]; /* one is the tid */
};

static _Atomic size_t stack_block_offset;
static atomic_bool on_musl;

/* The primordial thread's stack grows down from a fixed top, as far as the limit allows. */
static struct stack_range primordial_stack(uint64_t near_top)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) != 0 || limit.rlim_cur >= near_top)
        return (struct stack_range){0};
    uint64_t top = (near_top | ((uint64_t)sysconf(_SC_PAGESIZE) - 1)) + 1;
    return (struct stack_range){top - limit.rlim_cur, limit.rlim_cur};
}

/* musl knows only the part that is mapped so far. The kernel puts the program's path at the top. */
static struct stack_range musl_primordial_stack(void)
{
    return primordial_stack(getauxval(AT_EXECFN));
}

static struct stack_range ask_libc(pthread_t thread, size_t *guard_bytes)
{
    pthread_attr_t attributes;
    if (pthread_getattr_np(thread, &attributes) != 0)
        return (struct stack_range){0};
    void *low;
    size_t bytes;
    pthread_attr_getstack(&attributes, &low, &bytes);
    pthread_attr_getguardsize(&attributes, guard_bytes);
    pthread_attr_destroy(&attributes);
    return (struct stack_range){(uint64_t)low, bytes};
}

static bool describes(const union stack_block *block, struct stack_range stack, size_t guard_bytes)
{
    uint64_t top = stack.address + stack.bytes;
    if (on_musl)
        return block->musl.top == top && block->musl.bytes == stack.bytes &&
               block->musl.guard_bytes == guard_bytes;
    return block->glibc.address && block->glibc.address <= stack.address &&
           block->glibc.address + block->glibc.bytes == top &&
           block->glibc.asked_guard_bytes == guard_bytes;
}

void libc_learn_layout(pthread_t example)
{
    on_musl = libc_is_musl();
    size_t guard_bytes = 0;
    const struct stack_range stack = ask_libc(example, &guard_bytes);
    if (!stack.bytes)
        return;
    /* glibc's control block is at the top of the stack. musl's is above it, under 1 KiB of keys. */
    uint64_t end = on_musl ? example + MUSL_CONTROL_MAX_BYTES : stack.address + stack.bytes;
    for (size_t offset = 0;
         offset < GLIBC_CONTROL_MAX_BYTES && example + offset + sizeof(union stack_block) <= end;
         offset += sizeof(uint64_t))
        if (describes((const union stack_block *)(example + offset), stack, guard_bytes))
            stack_block_offset = offset;
}

uint32_t libc_own_tid(void)
{
    /* The kernel's encoding of a thread's CPU clock has the tid in it. */
    clockid_t clock = 0;
    pthread_getcpuclockid(pthread_self(), &clock);
    return ~(uint32_t)clock >> 3;
}

static struct stack_range range_of(const union stack_block *block)
{
    if (on_musl)
        return block->musl.top
                   ? (struct stack_range){block->musl.top - block->musl.bytes, block->musl.bytes}
                   : musl_primordial_stack();
    if (!block->glibc.address)
        return primordial_stack(block->glibc.bytes); /* that field then holds its top */
    if (block->glibc.guard_bytes >= block->glibc.bytes)
        return (struct stack_range){0};
    return (struct stack_range){block->glibc.address + block->glibc.guard_bytes,
                                block->glibc.bytes - block->glibc.guard_bytes};
}

static const union stack_block *own_block(void)
{
    size_t offset = stack_block_offset;
    return offset ? (const union stack_block *)(pthread_self() + offset) : NULL;
}

struct stack_range libc_own_stack(void)
{
    const union stack_block *block = own_block();
    if (block)
        return range_of(block);
    return libc_is_musl() && libc_own_tid() == (uint32_t)getpid()
               ? musl_primordial_stack()
               : ask_libc(pthread_self(), &(size_t){0});
}

uint64_t libc_own_result(void)
{
    const union stack_block *block = own_block();
    return block && on_musl ? block->musl.result : 0;
}

/* With glibc, each thread tells the kernel where a list inside its own control block is. */
static uint64_t robust_list_of(uint32_t tid)
{
    uint64_t head = 0;
    size_t bytes;
    return syscall(SYS_get_robust_list, tid, &head, &bytes) == 0 ? head : 0;
}

/* False if the list broke off, as it does at a thread that has just ended. */
static bool read_musl_list(struct libc_finder *finder)
{
    struct musl_head head;
    memcpy(&head, (const void *)pthread_self(), sizeof head);
    size_t tid_at = 0;
    while (tid_at < COUNT_OF(head.numbers) && head.numbers[tid_at] != libc_own_tid())
        tid_at++;
    for (size_t i = 0; tid_at < COUNT_OF(head.numbers) && i < MUSL_LIST_MAX_THREADS; i++) {
        map_set(&finder->pthreads_by_tid, finder->scratch, head.numbers[tid_at], head.self);
        uint64_t next = head.link;
        if (next == pthread_self())
            return true;
        if (next == head.self || !memory_read(finder->memory, next, &head, sizeof head) ||
            head.self != next)
            break;
    }
    return false;
}

uint64_t libc_find_pthread(struct libc_finder *finder, uint32_t tid)
{
    if (libc_is_musl()) {
        int tries = finder->pthreads_by_tid.count ? 0 : MUSL_LIST_TRIES;
        while (tries && !read_musl_list(finder))
            tries--;
        return map_get(&finder->pthreads_by_tid, tid);
    }
    uint64_t offset = robust_list_of(0) - pthread_self();
    uint64_t head = robust_list_of(tid);
    return head && offset < GLIBC_CONTROL_MAX_BYTES ? head - offset : 0;
}

struct stack_range libc_find_stack(const struct libc_finder *finder, uint64_t pthread)
{
    union stack_block block;
    size_t offset = stack_block_offset;
    if (!offset || !pthread || !memory_read(finder->memory, pthread + offset, &block, sizeof block))
        return (struct stack_range){0};
    return range_of(&block);
}

int memory_open(void)
{
    return descriptor_open("/proc/self/mem", O_RDONLY);
}

bool memory_read(int memory, uint64_t address, void *buffer, size_t bytes)
{
    return pread(memory, buffer, bytes, (off_t)address) == (ssize_t)bytes;
}
