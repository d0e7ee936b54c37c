#include "incident/jvm_log.h"

#include "core/model/kinds.h"
#include "incident/parse.h"

#include <errno.h>
#include <sys/param.h>

/* A message of several lines may lie between an error and its stack. */
#define STACK_PATIENCE_LINES 3

static int32_t error_named(const char *text)
{
    static const struct {
        const char *name;
        int32_t error;
    } errors[] = {{"EAGAIN", EAGAIN}, {"ENOMEM", ENOMEM}, {"EPERM", EPERM},
                  {"EINVAL", EINVAL}, {"EACCES", EACCES}, {"ENOSYS", ENOSYS}};
    for (size_t i = 0; i < COUNT_OF(errors); i++)
        if (after_start(text, errors[i].name))
            return errors[i].error;
    return ERROR_NOT_RECORDED;
}

void refusals_add(struct refusals *refusals, struct refusal refusal)
{
    refusals->last_uptime_us = MAX(refusals->last_uptime_us, refusal.last_uptime_us);
    struct refusal *same = refusals->all;
    while (same < refusals->all + refusals->count && same < refusals->all + MAX_REFUSALS - 1 &&
           (same->stack != refusal.stack || same->kind != refusal.kind ||
            same->error != refusal.error))
        same++;
    if (same == refusals->all + refusals->count) {
        refusals->all[refusals->count++] = refusal;
        return;
    }
    same->count += refusal.count;
    same->last_uptime_us = MAX(same->last_uptime_us, refusal.last_uptime_us);
}

/* Among the decorations in brackets, the uptime is the one like "[12.345s]". */
uint64_t jvm_log_uptime_us(const char *line)
{
    const char *warning = strstr(line, LOG_WARNING);
    for (const char *at = line; warning && (at = strchr(at, '[')) && at < warning; at++)
        if (is_digit(at[1]) && after_start(at + 1 + strspn(at + 1, "0123456789.,"), "s]"))
            return MAX(decimal_at(at + 1, 1000000), 1);
    return 0;
}

/* A Java thread has no name yet, and its error follows. The JVM's own threads throw nothing. */
static void read_warning(struct jvm_log *log, const char *line, const char *error)
{
    const char *name = after(line, "Failed to start thread \"");
    uint64_t uptime_us = jvm_log_uptime_us(line);
    struct refusal warning = {
        .kind = name ? jvm_thread_kind(name, KIND(JAVA)) : KIND(JAVA),
        .error = error_named(error),
        .asked_bytes = bytes_at(after(error, "stacksize:")),
        .guard_bytes = bytes_at(after(error, "guardsize:")),
        .count = 1,
        .last_uptime_us = uptime_us,
    };
    if (warning.kind != KIND(JAVA)) {
        refusals_add(&log->refusals, warning);
        return;
    }
    log->warnings++;
    log->warning = warning;
    log->refusals.last_uptime_us = uptime_us;
}

/* Errors take their errno and their time from the latest warning. JDK 8 logs none. */
static void add_errors(struct jvm_log *log, const struct stack *stack, uint64_t count)
{
    struct refusal refusal = log->warning;
    refusal.stack = stack;
    refusal.kind = KIND(JAVA);
    refusal.error = refusal.error ? refusal.error : ERROR_NOT_RECORDED;
    refusal.count = count;
    refusals_add(&log->refusals, refusal);
}

/* An exception that wraps the error repeats its message, above a stack of its own. */
static void end_stack(struct jvm_log *log)
{
    const struct stack *stack = stack_take(log->table, &log->builder);
    if (stack && frame_is(stack->frames[0], "java.lang.Thread", "start0")) {
        add_errors(log, stack, 1);
        log->warnings -= log->warnings > 0;
        log->has_stacks = true;
    } else if (log->patience) {
        log->bare_errors++;
    }
    log->patience = 0;
}

static const char *frame_in(const char *line)
{
    for (const char *at = line; (at = strstr(at, "at ")); at++)
        if (at == line || at[-1] == ' ' || at[-1] == '\t' || is_digit(at[-1]))
            return at + strlen("at ");
    return NULL;
}

static bool read_stack_line(struct jvm_log *log, const char *line)
{
    const char *frame = frame_in(line);
    if (!*line || (frame && stack_add(log->table, &log->builder, frame)))
        return true;
    log->builder.truncated = log->builder.depth && strstr(line, "... ");
    if (log->builder.depth || log->patience == 1)
        end_stack(log);
    else
        log->patience--;
    return false;
}

bool jvm_log_line(struct jvm_log *log, const char *line)
{
    const char *error = after(line, LOG_WARNING);
    if (error) {
        read_warning(log, line, error);
    } else if (strstr(line, LOG_ERROR)) {
        end_stack(log);
        log->patience = STACK_PATIENCE_LINES;
    } else {
        return log->patience && read_stack_line(log, line);
    }
    return true;
}

struct refusals jvm_log_take(struct jvm_log *log)
{
    end_stack(log);
    uint64_t unexplained = MAX(log->warnings, log->has_stacks ? 0 : log->bare_errors);
    if (unexplained)
        add_errors(log, NULL, unexplained);
    struct refusals refusals = log->refusals;
    struct stack_table *table = log->table;
    memset(log, 0, offsetof(struct jvm_log, builder.frames));
    log->table = table;
    return refusals;
}
