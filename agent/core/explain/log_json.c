/* The log as JSON. Jansson would call malloc, which a JVM at its limit may not have to give. */
#include "core/explain/log.h"

#include "core/base/clock.h"

#include <inttypes.h>
#include <sys/param.h>

#define STRING_BYTES 800
/* Kept free for the names and numbers that are still to come, and to close the object. */
#define RESERVED_BYTES 400

static size_t room_for_strings(const struct text *out)
{
    return saturating_sub(out->capacity - out->length, RESERVED_BYTES);
}

/* A string that is too long ends in "...". */
static void add_string(struct text *out, const char *value)
{
    size_t end = out->length + MIN(STRING_BYTES, room_for_strings(out));
    text_add(out, "\"");
    while (*value && out->length < end) {
        uint32_t code;
        size_t length = utf8_decode(value, &code);
        if (!length)
            text_add(out, "?");
        else if (steers_terminal(code))
            text_add(out, "\\u%04x", code);
        else
            text_add(out, "%s%.*s", code == '"' || code == '\\' ? "\\" : "", (int)length, value);
        value += MAX(length, 1);
    }
    text_add(out, "%s\"", *value ? "..." : "");
}

/* `value` may be NULL. */
static void add_field(struct text *out, const char *key, const char *value)
{
    text_add(out, ",\"%s\":%s", key, value ? "" : "null");
    if (value)
        add_string(out, value);
}

static void open_object(struct text *out, const char *level, const char *event)
{
    text_add(
        out,
        "{\"logger\":\"threadtrace\",\"level\":\"%s\",\"event\":\"%s\",\"time_unix_us\":%" PRIu64,
        level, event, clock_us(CLOCK_REALTIME));
}

void log_message_as_json(const char *message, struct text *out)
{
    open_object(out, "WARN", "message");
    add_field(out, "message", message);
    text_add(out, "}\n");
}

static void add_limit(const struct log_entry *entry, struct text *out)
{
    const struct limit_verdict *limit = &entry->diagnosis->verdict.limit;
    const pb_budget *budget = entry->budget;
    text_add(out, ",\"limit\":\"%s\",\"used\":%" PRIu64 ",\"max\":%" PRIu64 ",\"unit\":\"%s\"",
             limit_row(budget ? budget->type : limit->id)->name,
             budget ? budget->used : limit->used, budget ? budget->max : limit->max,
             (budget ? budget_in_bytes(budget) : limit->in_bytes) ? "bytes" : "count");
    add_field(out, "where", budget ? budget_where(budget) : limit->where);
}

static void add_findings(const struct diagnosis *diagnosis, struct text *out)
{
    text_add(out, ",\"findings\":[");
    for (size_t i = 0; i < diagnosis->finding_count && room_for_strings(out); i++) {
        text_add(out, "%s{\"heading\":\"%s\"", i ? "," : "", diagnosis->findings[i].heading);
        add_field(out, "text", diagnosis->findings[i].text);
        text_add(out, "}");
    }
    text_add(out, "]");
}

void log_entry_as_json(const struct log_entry *entry, struct text *out)
{
    static const char *const events[] = {
        [LOG_VERDICT] = "verdict", [LOG_WARNING] = "warning", [LOG_LEAK] = "leak"};
    const struct diagnosis *diagnosis = entry->diagnosis;
    const struct verdict *verdict = &diagnosis->verdict;
    char buffer[STRING_BYTES + 16];
    struct text sentence = text_over(buffer, sizeof buffer);
    if (entry->event != LOG_VERDICT)
        log_add_sentence(entry, &sentence);

    open_object(out, entry->event == LOG_VERDICT ? "ERROR" : "WARN", events[entry->event]);
    add_field(out, "message", entry->event == LOG_VERDICT ? diagnosis->headline : buffer);
    text_add(out, ",\"pid\":%u,\"live\":%" PRIu64 ",\"cause\":\"%s\"",
             diagnosis->model->process->pid, diagnosis->sites.live, cause_name(verdict->cause));
    /* Not %f, whose decimal point is the JVM's locale's. */
    if (verdict->seconds_left >= 0 && verdict->seconds_left < 0x1p53)
        text_add(out, ",\"seconds_left\":%" PRIu64, (uint64_t)verdict->seconds_left);
    else
        add_field(out, "seconds_left", NULL);
    text_add(out, ",\"hidden_limit\":%s", verdict->limit.has_hidden_limit ? "true" : "false");
    add_limit(entry, out);
    add_field(out, "rule", rule_name(verdict->rule));
    add_field(out, "culprit", diagnosis->culprit);
    add_field(out, "trace", entry->trace);
    if (entry->event == LOG_VERDICT)
        add_findings(diagnosis, out);
    text_add(out, "}\n");
}
