#include "core/explain/findings.h"

#include <time.h>

struct text *finding_begin(struct text_builder *builder, const char *heading)
{
    struct diagnosis *diagnosis = builder->diagnosis;
    if (builder->text.length && diagnosis->finding_count < MAX_FINDINGS) {
        const char *text = arena_strdup(diagnosis->sites.arena, builder->text.data);
        builder->out_of_room |= !text;
        diagnosis->findings[diagnosis->finding_count++] = (struct finding){builder->heading, text};
    }
    if (builder->text.length || *heading)
        builder->heading = heading;
    builder->text = text_over(builder->text.data, builder->text.capacity);
    return &builder->text;
}

static struct tm local_time(const struct model *model, uint64_t time_us)
{
    time_t seconds = (time_t)(process_unix_us(model->process, time_us) / 1000000);
    struct tm parts = {0};
    localtime_r(&seconds, &parts);
    return parts;
}

void finding_add_clock(struct text_builder *builder, uint64_t time_us)
{
    if (!builder->model->process->start_unix_us && model_is_from_files(builder->model)) {
        text_add(&builder->text, "%s into the run", duration_words((double)time_us / 1e6).text);
        return;
    }
    struct tm at = local_time(builder->model, time_us);
    text_add(&builder->text, "%d-%02d-%02d ", at.tm_year + 1900, at.tm_mon + 1, at.tm_mday);
    text_add(&builder->text, "%02d:%02d:%02d", at.tm_hour, at.tm_min, at.tm_sec);
}
