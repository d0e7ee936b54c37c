#include "unit/record/rig.h"

#include "stacks/intern.h"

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
