#include "gate/gate.h"

#include "cli/message.h"
#include "core/base/words.h"
#include "gate/findings.h"
#include "render/json.h"

#include <strings.h>

#define set json_object_set_new

enum level {
    LEVEL_FAILURE,
    LEVEL_LEAK,
    LEVEL_LEFTOVERS,
};

static const char *const level_names[] = {"failure", "leak", "leftovers"};

struct gate {
    enum level level;
    bool fails; /* --fail-on was given */
    bool wanted, watch_builds;
    const char *write_allow;
    struct findings findings;
    uint64_t jvms, build_jvms, test_jvms;
    uint64_t program_jvms;    /* the others, if their code started a thread */
    uint64_t unended_jvms[2]; /* of those in which no test ran, and of the others */
    uint64_t lost_events;
    char doubt[1024];
};

/* People write both "leak" and "leaks". */
static bool parse_level(const char *text, enum level *level)
{
    size_t length = strlen(text);
    length -= length && strchr("sS", text[length - 1]);
    for (*level = LEVEL_FAILURE; *level <= LEVEL_LEFTOVERS; (*level)++) {
        const char *name = level_names[*level];
        if (!strncasecmp(text, name, length) && (!name[length] || !strcmp(name + length, "s")))
            return true;
    }
    complain("--fail-on takes failure, leak or leftovers, each of which includes those before it, "
             "not '%s'",
             text);
    return false;
}

static bool read_options(struct gate *gate, const struct arguments *arguments, int first)
{
    const char *fail_on = arguments->options[first + GATE_FAIL_ON];
    gate->fails = fail_on;
    gate->write_allow = arguments->options[first + GATE_WRITE_ALLOW];
    for (int option = GATE_FAIL_ON; option <= GATE_JUNIT; option++)
        gate->wanted |= arguments->options[first + option] != NULL;
    bool valid = !fail_on || parse_level(fail_on, &gate->level);
    for (const char **each = arguments->lists[first + GATE_ALLOW]; valid && *each; each++)
        valid = allow_add(gate->findings.allow, *each);
    for (const char **each = arguments->lists[first + GATE_ALLOW_FILE]; valid && *each; each++)
        valid = allow_add_file(gate->findings.allow, *each);
    return valid;
}

struct gate *gate_open(const struct arguments *arguments, int first_option, bool watch_builds)
{
    struct gate *gate = allocated(malloc(sizeof *gate));
    *gate = (struct gate){.level = LEVEL_LEFTOVERS,
                          .watch_builds = watch_builds,
                          .findings = {allocated(json_object()), allow_create()}};
    if (read_options(gate, arguments, first_option))
        return gate;
    gate_close(gate);
    return NULL;
}

void gate_close(struct gate *gate)
{
    json_decref(gate->findings.by_key);
    allow_destroy(gate->findings.allow);
    free(gate);
}

bool gate_is_wanted(const struct gate *gate)
{
    return gate->wanted;
}

void gate_doubt(struct gate *gate, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!*gate->doubt)
        vsnprintf(gate->doubt, sizeof gate->doubt, format, arguments);
    va_end(arguments);
}

static void add_leftovers(struct gate *gate, const struct report *report, const char *packages,
                          struct jvm_role role)
{
    const struct diagnosis *diagnosis = report->diagnosis;
    const struct model *model = diagnosis->model;
    if (model->source->type != SOURCE(TRACE)) {
        gate_doubt(gate, "%s is not a trace, so it cannot show leftovers.", report->trace->name);
        return;
    }
    const struct diagnosis *at_end =
        diagnosis->sites.at_failure
            ? allocated(diagnose_now(model, packages, diagnosis->sites.arena))
            : diagnosis;
    findings_add_leftovers(&gate->findings, diagnosis, &at_end->sites, role);
    gate->unended_jvms[role.tests] += !model->exit || model->exit->how == EXIT_HOW(DETACH);
}

void gate_add(struct gate *gate, const struct report *report, const char *packages)
{
    if (!gate->wanted && !gate->watch_builds)
        return;
    const struct model *model = report->diagnosis->model;
    const struct trace *trace = report->trace;
    struct jvm_role role = jvm_role_of(&report->diagnosis->sites);
    gate->jvms++;
    gate->build_jvms += role.builds;
    gate->test_jvms += role.tests;
    gate->program_jvms += role.runs_program;
    findings_add_failure(&gate->findings, report);
    if (role.builds && !role.tests)
        return;
    if (trace->gaps || trace->gzip_broken || model->out_of_room || model->in_checkpoint)
        gate_doubt(gate, "Part of %s is damaged or could not be read.", trace->name);
    gate->lost_events += model->loss.dropped;
    if (gate->level >= LEVEL_LEAK)
        findings_add_leaks(&gate->findings, report->diagnosis, role);
    if (gate->level >= LEVEL_LEFTOVERS)
        add_leftovers(gate, report, packages, role);
}

/* Why it cannot pass although it may have found nothing, or NULL. */
static const char *problem_of(const struct gate *gate)
{
    if (*gate->doubt)
        return gate->doubt;
    if (!gate->jvms)
        return "No JVM was traced, so nothing was checked.";
    if (gate->build_jvms && !gate->test_jvms)
        return "No test JVM was traced, only the build tool's, so nothing was checked. The tests "
               "may have been skipped, up to date or taken from a cache: run Gradle's as `test "
               "--rerun`. Or they ran without JAVA_TOOL_OPTIONS, as they may under a daemon that "
               "was already running: add --no-daemon. Tests in the build's own JVM (Surefire's "
               "forkCount=0) are seen only if they start a thread.";
    return NULL;
}

static json_t *notes_of(const struct gate *gate)
{
    json_t *notes = allocated(json_array());
    uint64_t unended =
        gate->unended_jvms[true] + (gate->build_jvms ? 0 : gate->unended_jvms[false]);
    if (unended)
        json_array_append_new(
            notes, json_sprintf("%s JVM%s still ran or had been killed, so the threads that count "
                                "are those at the end of the trace.",
                                count_words(unended).text, plural(unended)));
    if (gate->lost_events)
        json_array_append_new(notes, json_sprintf("%s events were lost, so counts may be off.",
                                                  count_words(gate->lost_events).text));
    return notes;
}

json_t *gate_result(const struct gate *gate)
{
    /* A build tool may be only the way to start a program, as in `gradle run`. */
    bool meant_to_test = gate->test_jvms || (gate->build_jvms && !gate->program_jvms);
    if (!gate->wanted && !meant_to_test)
        return NULL;
    json_t *findings = findings_list(&gate->findings, gate->build_jvms);
    const char *problem = problem_of(gate);
    json_t *result = allocated(json_object());
    set(result, "passed", json_boolean(!problem && !json_array_size(findings)));
    set(result, "level", json_text(level_names[gate->level]));
    set(result, "enforced", json_boolean(gate->fails));
    set(result, "problem", problem ? json_text(problem) : json_null());
    set(result, "jvms", json_unsigned(gate->jvms));
    set(result, "test_jvms", json_unsigned(gate->test_jvms));
    set(result, "findings", findings);
    set(result, "allowed", json_unsigned(gate->findings.allowed));
    set(result, "ending", json_unsigned(gate->findings.ending));
    set(result, "unmatched", allow_unmatched(gate->findings.allow));
    set(result, "notes", notes_of(gate));
    return result;
}

int gate_conclude(const struct gate *gate, const json_t *result)
{
    const json_t *findings = json_object_get(result, "findings");
    bool written = true;
    if (gate->write_allow) {
        json_t *lines = findings_allow_lines(findings);
        written = allow_append(gate->write_allow, lines);
        json_decref(lines);
    }
    if (gate->fails && json_array_size(findings))
        return EXIT_FOUND;
    return !written || (gate->fails && *json_text_of(result, "problem")) ? EXIT_FAILURE
                                                                         : EXIT_SUCCESS;
}
