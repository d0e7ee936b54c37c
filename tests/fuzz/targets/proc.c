/* Any text in the files of /proc and of the cgroups, read as the limits of a process and judged.
 * In the input, a line of "--" separates one file's text from the next. */
#include "core/explain/limit_text.h"
#include "core/limits/limits.h"
#include "fuzz/fuzz.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define SEPARATOR "\n--\n"

static const char *const files[] = {
    "proc/self/status",
    "proc/self/limits",
    "proc/self/maps",
    "proc/self/mountinfo",
    "proc/self/cgroup",
    "proc/self/uid_map",
    "proc/77/status",
    "proc/loadavg",
    "proc/meminfo",
    "proc/sys/kernel/threads-max",
    "proc/sys/kernel/pid_max",
    "proc/sys/vm/max_map_count",
    "proc/sys/vm/overcommit_memory",
    "cg/pod/pids.max",
    "cg/pod/pids.current",
    "cg/pod/app/pids.max",
    "cg/pod/app/pids.current",
    "cg/pod/app/pids.events",
    "cg/pod/app/memory.max",
    "cg/pod/app/memory.current",
    "cg/pod/app/memory.limit_in_bytes",
    "cg/pod/app/memory.usage_in_bytes",
    "cg/pod/app/memory.stat",
};

static void write_files(const char *text)
{
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *end = strstr(text, SEPARATOR);
        size_t length = end ? (size_t)(end + 1 - text) : strlen(text);
        char path[64];
        snprintf(path, sizeof path, "root/%s", files[i]);
        fuzz_write(path, text, length);
        text = end ? end + strlen(SEPARATOR) : "";
    }
}

static void judge(struct model *model, const void *body, bool at_failure)
{
    pb_event event = event_of(body, 1);
    model_apply(model, &event);
    struct limit_verdict verdict;
    limit_judge(model, at_failure, &verdict);
    char buffer[4096];
    struct text words = text_over(buffer, sizeof buffer);
    limit_add_summary(&verdict, &words);
    limit_add_rival(&verdict, &words);
    limit_add_fix(&verdict, 10, &words);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = fuzz_text(data, size);
    write_files(text);
    free(text);

    struct model *model = model_create(16U << 20);
    struct limits_reader *reader = limits_open(model->arena, "root", 0);
    const pb_limits *limits = limits_read(reader, LIMITS_QUICK);
    if (limits_fullest_percent(limits) > 100)
        abort();
    limits_room_for_threads(limits, size << 10);
    judge(model, limits, false);

    pb_failure failure = PB_INIT(FAILURE);
    failure.error = EAGAIN;
    failure.errno_left = size % 2 ? EAGAIN : ENOMEM;
    failure.asked_bytes = 1 << 20;
    failure.limits = (pb_limits *)limits_read(reader, LIMITS_FULL);
    judge(model, &failure, true);
    model_destroy(model);
    return 0;
}
