#include "core/explain/earlier_run.h"

const char *earlier_run_end_name(const pb_earlier_run *earlier)
{
    static const char *const names[] = {[RUN_END(UNKNOWN)] = "unknown",
                                        [RUN_END(EXITED)] = "exited",
                                        [RUN_END(DIED)] = "died",
                                        [RUN_END(OUT_OF_MEMORY)] = "out-of-memory"};
    return names[(size_t)earlier->end < COUNT_OF(names) ? earlier->end : RUN_END(UNKNOWN)];
}

const char *earlier_run_trouble(const pb_earlier_run *earlier)
{
    if (earlier && earlier->failed_unix_s)
        return "failed to create a thread";
    return earlier && earlier->end == RUN_END(OUT_OF_MEMORY) ? "was killed for lack of memory"
                                                             : NULL;
}

void write_earlier_run(struct text_builder *builder)
{
    const pb_earlier_run *earlier = builder->model->earlier_run;
    const char *trouble = earlier_run_trouble(earlier);
    if (!trouble && (!earlier || earlier->end != RUN_END(DIED)))
        return;
    uint32_t then_s = earlier->failed_unix_s ? earlier->failed_unix_s : earlier->end_unix_s;
    uint64_t before_s = saturating_sub(builder->model->process->start_unix_us / 1000000, then_s);
    text_add(finding_begin(builder, "Earlier"),
             "A run %s %s before this one began. Its trace is %s",
             trouble ? trouble : "was killed or ended in an error",
             before_s > 1 ? duration_words((double)before_s).text : "just", earlier->trace);
}
