/* One suite, in the form that both Ant's schema and Jenkins's accept. Each test that left threads
 * at a site is a failed case, whose name stays the same when lines move. */
#include "gate/result.h"
#include "render/frames.h"
#include "render/json.h"

#include <time.h>

#define SUITE "threadtrace"
#define NOT_CHARACTERS 0xfffe /* this code and the next may not appear in XML */

/* Fit for an attribute too. Control characters become escapes, as XML cannot hold most of them. */
static void put_text(const char *text)
{
    static char buffer[4 * FRAME_TEXT_BYTES];
    struct text visible = text_over(buffer, sizeof buffer);
    text_add_visible(&visible, text);
    utf8_repair(buffer); /* it may have been cut within a character */
    for (const char *at = buffer; *at;) {
        uint32_t code;
        size_t length = utf8_decode(at, &code);
        if (length == 1 && strchr("<>&\"'", *at))
            printf("&#%u;", code);
        else if ((code & ~1U) == NOT_CHARACTERS)
            printf("\\u%04x", code);
        else
            fwrite(at, 1, length, stdout);
        at += length;
    }
}

static void put_attribute(const char *name, const char *value)
{
    printf(" %s=\"", name);
    put_text(value);
    putchar('"');
}

static void put_line(const char *lead, const char *text)
{
    fputs(lead, stdout);
    put_text(text);
    putchar('\n');
}

static void open_case(const char *class_name, const char *name)
{
    fputs("  <testcase", stdout);
    put_attribute("classname", class_name);
    put_attribute("name", name);
    fputs(" time=\"0\">", stdout);
}

static void open_fault(const char *element, const char *type, const char *message)
{
    printf("\n    <%s", element);
    put_attribute("type", type);
    put_attribute("message", message);
    putchar('>');
    put_line("", message);
}

/* `entry` is one of the finding's tests, or NULL for a finding that has none. */
static void put_failure(const json_t *finding, const json_t *entry)
{
    const char *test = json_text_of(entry, "test");
    const char *dot = strrchr(test, '.');
    char class_name[FRAME_TEXT_BYTES] = SUITE;
    if (dot)
        snprintf(class_name, sizeof class_name, "%.*s", (int)(dot - test), test);
    char buffer[FRAME_TEXT_BYTES];
    struct text text = text_over(buffer, sizeof buffer);
    if (entry)
        text_add(&text, "%s%sleaves no threads from %s", dot ? dot + 1 : "", dot ? " " : "",
                 json_text_of(finding, "site"));
    open_case(class_name, entry ? buffer : "no thread is refused");

    text = text_over(buffer, sizeof buffer);
    text_add(&text, "%s: ", json_text_of(finding, "label"));
    result_add_summary(&text, finding);
    open_fault("failure", json_text_of(finding, "kind"), buffer);
    const json_t *frames = json_object_get(entry, "frames");
    for (size_t i = 0; i < json_array_size(frames); i++)
        put_line("\tat ", json_string_value(json_array_get(frames, i)));
    if (entry)
        put_line("To excuse them, add this line to an --allow-file:\n",
                 json_text_of(entry, "allow"));
    puts("</failure>\n  </testcase>");
}

static size_t cases_of(const json_t *finding)
{
    size_t tests = json_array_size(json_object_get(finding, "tests"));
    return tests ? tests : 1;
}

/* A case that is there in every run, so that a server shows a pass, and a run that checked nothing
 * as an error. */
static void put_check(const char *problem)
{
    open_case(SUITE, "the JVMs are traced");
    if (*problem) {
        open_fault("error", "unchecked", problem);
        fputs("</error>\n  ", stdout);
    }
    puts("</testcase>");
}

static void put_each(const char *lead, const json_t *lines)
{
    for (size_t i = 0; i < json_array_size(lines); i++)
        put_line(lead, json_string_value(json_array_get(lines, i)));
}

void result_print_junit(const json_t *result)
{
    const json_t *findings = json_object_get(result, "findings");
    const char *problem = json_text_of(result, "problem");
    size_t failures = 0;
    for (size_t i = 0; i < json_array_size(findings); i++)
        failures += cases_of(json_array_get(findings, i));
    char now[32];
    strftime(now, sizeof now, "%FT%T", gmtime(&(time_t){time(NULL)}));
    printf("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
           "<testsuite name=\"" SUITE "\" tests=\"%zu\" failures=\"%zu\" errors=\"%d\" "
           "skipped=\"0\" time=\"0\" timestamp=\"%s\" hostname=\"localhost\">\n  <properties/>\n",
           failures + 1, failures, *problem != '\0', now);
    put_check(problem);
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        for (size_t j = 0; j < cases_of(finding); j++)
            put_failure(finding, json_array_get(json_object_get(finding, "tests"), j));
    }
    fputs("  <system-out>", stdout);
    put_each("", json_object_get(result, "notes"));
    put_each("This pattern matched nothing: ", json_object_get(result, "unmatched"));
    puts("</system-out>\n  <system-err/>\n</testsuite>");
}
