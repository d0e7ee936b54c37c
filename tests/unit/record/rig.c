#include "unit/record/rig.h"

#include "stacks/intern.h"

#include <glob.h>

struct options rig_options(const char *more)
{
    struct options options;
    char error[256];
    struct text text = text_over(error, sizeof error);
    cr_assert(options_parse(format("file=%s,%s", trace_path(), more), &options, &text), "%s",
              error);
    return options;
}

void rig_start(const char *more_options)
{
    struct options options = rig_options(more_options);
    cr_assert(intern_init() && recorder_start(&options, &(pb_process)PB_INIT(PROCESS)));
}

void rig_take_turn(void)
{
    cr_assert(recorder_sync(PATIENCE_SECONDS * 1000ULL));
}

size_t rig_trace_bytes(void)
{
    glob_t files;
    glob(format("%s*", trace_path()), 0, NULL, &files);
    size_t all_bytes = 0;
    for (size_t i = 0, bytes; i < files.gl_pathc; i++, all_bytes += bytes)
        file_read(files.gl_pathv[i], &bytes);
    globfree(&files);
    return all_bytes;
}

void rig_put_failure(void)
{
    struct record_failure failure = {
        .head.time_ns = clock_now_ns(), .creation.kind = KIND(JAVA), .waiting = true};
    recorder_put(RECORD_FAILURE, &failure, sizeof failure, URGENCY_VITAL);
}
