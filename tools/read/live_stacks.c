#include "read/live_stacks.h"

#include "cli/message.h"
#include "core/limits/parse.h"
#include "core/limits/procfs.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct live_stacks {
    struct procfs procfs;
    const char *process;
    int pagemap;
    struct mapping previous;
    struct stack_range *ranges; /* in order of address */
    size_t count, capacity, next_guess;
};

static void add_range(struct live_stacks *stacks, uint64_t start, uint64_t end)
{
    if (stacks->count == stacks->capacity) {
        stacks->capacity = 2 * stacks->capacity + 64;
        stacks->ranges =
            allocated(realloc(stacks->ranges, stacks->capacity * sizeof *stacks->ranges));
    }
    stacks->ranges[stacks->count++] = (struct stack_range){start, end - start};
}

/* The JVM's guard pages are part of the size that was asked for; the C library's guard is not.
 * That is one page on glibc and 8 KiB on musl, which is less than the JVM's. */
static void visit_mapping(void *context, char *line)
{
    struct live_stacks *stacks = context;
    struct mapping mapping, *guard = &stacks->previous;
    if (!parse_mapping(line, &mapping))
        return;
    if (mappings_are_a_stack(guard, &mapping)) {
        uint64_t guard_bytes = guard->end - guard->start;
        bool by_libc = guard_bytes == (uint64_t)sysconf(_SC_PAGESIZE) || guard_bytes == 8192;
        add_range(stacks, by_libc ? mapping.start : guard->start, mapping.end);
    } else if (!strcmp(mapping.path, "[stack]")) {
        add_range(stacks, mapping.start, mapping.end);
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
