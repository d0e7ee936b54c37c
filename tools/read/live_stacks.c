#include "read/live_stacks.h"

#include "cli/message.h"
#include "core/limits/parse.h"
#include "core/limits/procfs.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define PAGE_IS_GUARD (1ULL << 58) /* in /proc/PID/pagemap, from Linux 6.15 */

struct live_stacks {
    struct procfs procfs;
    const char *process;
    int pagemap;
    struct mapping previous;
    struct stack_range *ranges; /* in order of address */
    size_t count, capacity, next_guess;
};

static void add_range(struct live_stacks *stacks, uint64_t start, uint64_t end, bool is_java)
{
    if (stacks->count == stacks->capacity) {
        stacks->capacity = 2 * stacks->capacity + 64;
        stacks->ranges =
            allocated(realloc(stacks->ranges, stacks->capacity * sizeof *stacks->ranges));
    }
    stacks->ranges[stacks->count++] = (struct stack_range){start, end - start, is_java};
}

/* The first guard page from `start` on, or `end`. */
static uint64_t next_guard(const struct live_stacks *stacks, uint64_t start, uint64_t end)
{
    const uint64_t page_bytes = (uint64_t)sysconf(_SC_PAGESIZE);
    while (start < end) {
        uint64_t entries[512];
        size_t count = MIN((end - start) / page_bytes, COUNT_OF(entries));
        size_t bytes = count * sizeof *entries;
        off_t offset = (off_t)(start / page_bytes * sizeof *entries);
        if (!count || pread(stacks->pagemap, entries, bytes, offset) != (ssize_t)bytes)
            break;
        for (size_t i = 0; i < count; i++, start += page_bytes)
            if (entries[i] & PAGE_IS_GUARD)
                return start;
    }
    return end;
}

/* From glibc 2.42 a guard is a page within the mapping, so neighbouring stacks are one mapping. */
static void add_ranges(struct live_stacks *stacks, uint64_t start, uint64_t end, bool first_is_java)
{
    for (bool is_java = first_is_java; start < end; is_java = false) {
        uint64_t guard = next_guard(stacks, start, end);
        if (guard > start)
            add_range(stacks, start, guard, is_java);
        start = guard + (uint64_t)sysconf(_SC_PAGESIZE);
    }
}

/* The JVM's guard pages are part of the size that was asked for; the C library's guard is not.
 * That is one page on glibc and 8 KiB on musl, which is less than the JVM's. */
static void visit_mapping(void *context, char *line)
{
    struct live_stacks *stacks = context;
    struct mapping mapping, *guard = &stacks->previous;
    if (!parse_mapping(line, &mapping))
        return;
    const uint64_t page_bytes = (uint64_t)sysconf(_SC_PAGESIZE);
    if (mappings_are_a_stack(guard, &mapping)) {
        uint64_t guard_bytes = guard->end - guard->start;
        bool by_libc = guard_bytes == page_bytes || guard_bytes == 8192;
        add_ranges(stacks, by_libc ? mapping.start : guard->start, mapping.end, !by_libc);
    } else if (!strcmp(mapping.path, "[stack]")) {
        add_range(stacks, mapping.start, mapping.end, false);
    } else if (mapping.anonymous && mapping.writable &&
               next_guard(stacks, mapping.start, mapping.start + page_bytes) == mapping.start) {
        add_ranges(stacks, mapping.start, mapping.end, false);
    }
    stacks->previous = mapping;
}

struct live_stacks *live_stacks_open(struct arena *arena, const char *process)
{
    struct live_stacks *stacks = allocated(arena_alloc(arena, sizeof *stacks));
    stacks->procfs.root = "";
    stacks->process = process;
    stacks->pagemap = open(procfs_path(&stacks->procfs, process, "pagemap"), O_RDONLY | O_CLOEXEC);
    procfs_each_line(&stacks->procfs, process, "maps", visit_mapping, stacks);
    return stacks;
}

void live_stacks_close(struct live_stacks *stacks)
{
    if (stacks->pagemap >= 0)
        close(stacks->pagemap);
    free(stacks->ranges);
}

/* The file ends with the stack pointer and the program counter, or else says "running". */
static uint64_t stack_pointer_of(struct live_stacks *stacks, uint32_t tid)
{
    char name[32];
    snprintf(name, sizeof name, "task/%u/syscall", tid);
    const char *text = procfs_read(&stacks->procfs, stacks->process, name);
    const char *last = strrchr(text, ' ');
    const char *before = last ? memrchr(text, ' ', (size_t)(last - text)) : NULL;
    return before ? strtoull(before, NULL, 16) : 0;
}

static int compare_with_range(const void *key, const void *element)
{
    uint64_t address = *(const uint64_t *)key;
    const struct stack_range *range = element;
    return address < range->address ? -1 : address - range->address >= range->bytes;
}

bool live_stacks_find(struct live_stacks *stacks, uint32_t tid, struct stack_range *range)
{
    *range = (struct stack_range){0};
    if (!stacks->count)
        return false;
    uint64_t pointer = stack_pointer_of(stacks, tid);
    const struct stack_range *found =
        bsearch(&pointer, stacks->ranges, stacks->count, sizeof *found, compare_with_range);
    /* Stacks are mapped from the top down, so this follows the order in which threads began. */
    *range =
        found ? *found : stacks->ranges[stacks->count - 1 - stacks->next_guess % stacks->count];
    stacks->next_guess++;
    return found;
}

bool live_stacks_measure(const struct live_stacks *stacks, const struct stack_range *range,
                         struct stack_pages *pages)
{
    return range->bytes && stack_pages_read(stacks->pagemap, range->address, range->bytes, pages);
}
