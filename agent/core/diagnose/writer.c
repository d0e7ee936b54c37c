#include "core/diagnose/writer.h"

#include <time.h>

struct text *writer_begin(struct writer *writer, const char *heading)
{
    struct diagnosis *diagnosis = writer->diagnosis;
    if (writer->text.length && diagnosis->finding_count < MAX_FINDINGS) {
        const char *text = arena_strdup(diagnosis->grouping->arena, writer->text.data);
        writer->out_of_room |= !text;
        diagnosis->findings[diagnosis->finding_count++] = (struct finding){writer->heading, text};
    }
    if (writer->text.length || *heading)
        writer->heading = heading;
    writer->text = text_over(writer->text.data, writer->text.capacity);
    return &writer->text;
}

static struct tm local_time(const struct model *model, uint64_t time_us)
{
    time_t seconds = (time_t)((model->process->start_unix_us + time_us) / 1000000);
    struct tm parts = {0};
    localtime_r(&seconds, &parts);
    return parts;
}

void writer_add_clock(struct writer *writer, uint64_t time_us)
{
    struct tm at = local_time(writer->model, time_us);
    struct tm now = local_time(writer->model, writer->diagnosis->time_us);
    if (at.tm_year != now.tm_year || at.tm_yday != now.tm_yday)
        text_add(&writer->text, "%d-%02d-%02d ", at.tm_year + 1900, at.tm_mon + 1, at.tm_mday);
    text_add(&writer->text, "%02d:%02d:%02d", at.tm_hour, at.tm_min, at.tm_sec);
}
