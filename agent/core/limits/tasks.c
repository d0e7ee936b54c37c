#include "core/limits/tasks.h"

#include "core/base/arena.h"
#include "core/base/descriptor.h"
#include "core/base/text.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PAGE_PRESENT (1ULL << 63)
#define PAGE_SWAPPED (1ULL << 62)

/* opendir would call malloc. */
int folder_each(const char *path, void (*visit)(void *context, const char *name), void *context)
{
    int folder = descriptor_open(path, O_RDONLY | O_DIRECTORY);
    if (folder < 0)
        return -errno;
    _Alignas(struct dirent64) char entries[8192];
    long bytes = -1;
    while (descriptor_is_ours(folder) &&
           (bytes = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0) {
        for (long at = 0; at < bytes;) {
            const struct dirent64 *entry = (const struct dirent64 *)(entries + at);
            if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
                visit(context, entry->d_name);
            at += entry->d_reclen;
        }
    }
    int result = bytes ? -EIO : 0;
    descriptor_close(folder);
    return result;
}

struct task_visitor {
    void (*visit)(void *context, uint32_t tid);
    void *context;
};

static void visit_task(void *context, const char *name)
{
    const struct task_visitor *visitor = context;
    visitor->visit(visitor->context, (uint32_t)strtoul(name, NULL, 10));
}

int tasks_each(const char *process, void (*visit)(void *context, uint32_t tid), void *context)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/task", process);
    return folder_each(path, visit_task, &(struct task_visitor){visit, context});
}

bool task_name(const char *process, uint32_t tid, char name[TASK_NAME_BYTES])
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/task/%u/comm", process, tid);
    int file = descriptor_open(path, O_RDONLY);
    if (file < 0)
        return false;
    ssize_t length = descriptor_read(file, name, TASK_NAME_BYTES);
    descriptor_close(file);
    if (length <= 0)
        return false;
    name[length - 1] = '\0'; /* the newline */
    utf8_repair(name);
    return true;
}

bool stack_pages_read(int pagemap, uint64_t address, uint64_t bytes, struct stack_pages *pages)
{
    const uint64_t page_bytes = (uint64_t)sysconf(_SC_PAGESIZE);
    const uint64_t end = (address + bytes) / page_bytes;
    *pages = (struct stack_pages){0};
    for (uint64_t page = address / page_bytes; page < end;) {
        uint64_t entries[512];
        size_t count = end - page < COUNT_OF(entries) ? end - page : COUNT_OF(entries);
        size_t wanted = count * sizeof *entries;
        if (pread(pagemap, entries, wanted, (off_t)(page * sizeof *entries)) != (ssize_t)wanted)
            return false;
        for (size_t i = 0; i < count; i++, page++) {
            if (entries[i] & PAGE_PRESENT)
                pages->resident_bytes += page_bytes;
            if (!pages->deepest_bytes && entries[i] & (PAGE_PRESENT | PAGE_SWAPPED))
                pages->deepest_bytes = (end - page) * page_bytes;
        }
    }
    return true;
}
