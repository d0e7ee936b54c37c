#include "record/glibc.h"

#include "core/base/descriptor.h"
#include "core/base/text.h"

#include <link.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define DESCRIPTOR_MAX_BYTES 4096

/* Four neighbours in the structure that a pthread_t points to. */
struct stack_block {
    uint64_t address, bytes, guard_bytes, asked_guard_bytes;
};

static _Atomic size_t stack_block_offset;

static struct stack_range ask_glibc(pthread_t thread, size_t *guard_bytes)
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

void glibc_learn_layout(pthread_t example)
{
    size_t guard_bytes = 0;
    const struct stack_range stack = ask_glibc(example, &guard_bytes);
    const uint64_t top = stack.address + stack.bytes;
    for (size_t offset = 0;
         offset < DESCRIPTOR_MAX_BYTES && example + offset + sizeof(struct stack_block) <= top;
         offset += sizeof(uint64_t)) {
        const struct stack_block *block = (const struct stack_block *)(example + offset);
        if (block->address && block->address <= stack.address &&
            block->address + block->bytes == top && block->asked_guard_bytes == guard_bytes)
            stack_block_offset = offset;
    }
}

uint32_t glibc_own_tid(void)
{
    /* The kernel's encoding of a thread's CPU clock has the tid in it. */
    clockid_t clock = 0;
    pthread_getcpuclockid(pthread_self(), &clock);
    return ~(uint32_t)clock >> 3;
}

static struct stack_range range_of(const struct stack_block *block)
{
    if (block->address && block->guard_bytes < block->bytes)
        return (struct stack_range){block->address + block->guard_bytes,
                                    block->bytes - block->guard_bytes};
    /* The primordial thread has only the top of its stack there, which grows up to the limit. */
    struct rlimit limit;
    if (block->address || getrlimit(RLIMIT_STACK, &limit) != 0 || limit.rlim_cur >= block->bytes)
        return (struct stack_range){0};
    uint64_t top = (block->bytes | ((uint64_t)sysconf(_SC_PAGESIZE) - 1)) + 1;
    return (struct stack_range){top - limit.rlim_cur, limit.rlim_cur};
}

struct stack_range glibc_own_stack(void)
{
    size_t offset = stack_block_offset;
    return offset ? range_of((const struct stack_block *)(pthread_self() + offset))
                  : ask_glibc(pthread_self(), &(size_t){0});
}

/* Each thread tells the kernel where a list inside its own descriptor is. */
static uint64_t robust_list_of(uint32_t tid)
{
    uint64_t head = 0;
    size_t bytes;
    return syscall(SYS_get_robust_list, tid, &head, &bytes) == 0 ? head : 0;
}

uint64_t glibc_pthread_of(uint32_t tid)
{
    uint64_t offset = robust_list_of(0) - pthread_self();
    uint64_t head = robust_list_of(tid);
    return head && offset < DESCRIPTOR_MAX_BYTES ? head - offset : 0;
}

struct stack_range glibc_stack_of(int memory, uint64_t pthread)
{
    struct stack_block block;
    size_t offset = stack_block_offset;
    if (!offset || !pthread || !memory_read(memory, pthread + offset, &block, sizeof block))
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

static int add_tls(struct dl_phdr_info *library, size_t size, void *context)
{
    (void)size;
    struct tls_use *use = context;
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        if (segment->p_type != PT_TLS)
            continue;
        use->total_bytes += segment->p_memsz + segment->p_align;
        if (segment->p_memsz > use->largest_bytes) {
            use->largest_bytes = segment->p_memsz;
            struct text name = text_over(use->largest_library, sizeof use->largest_library);
            text_add(&name, "%s", library->dlpi_name);
        }
    }
    return 0;
}

struct tls_use glibc_tls_use(void)
{
    struct tls_use use = {0};
    dl_iterate_phdr(add_tls, &use);
    utf8_repair(use.largest_library);
    return use;
}
