/* Frames, tests and patterns are never wrapped, so that they can be searched for and pasted. */
#include "core/base/words.h"
#include "gate/findings.h"
#include "gate/result.h"
#include "render/frames.h"
#include "render/json.h"
#include "render/line.h"
#include "render/page.h"

#define INDENT 9
#define MAX_FRAMES_SHOWN 12

static const struct {
    const char *kind, *heading, *noun;
} kinds[] = {
    {"failure", "Failure", "refused thread"},
    {"leak", "Leak", "leaked thread"},
    {"leftover", "Leftover", "leftover thread"},
};

static uint64_t threads_of_kind(const json_t *findings, const char *kind)
{
    uint64_t threads = 0;
    for (size_t i = 0; i < json_array_size(findings); i++)
        if (!strcmp(json_text_of(json_array_get(findings, i), "kind"), kind))
            threads += json_count_of(json_array_get(findings, i), "threads");
    return threads;
}

static void add_count(struct text *out, uint64_t count, const char *noun)
{
    text_add(out, "%s %s%s", count_words(count).text, noun, plural(count));
}

void result_add_headline(struct text *out, const json_t *result)
{
    const json_t *findings = json_object_get(result, "findings");
    bool passed = json_is_true(json_object_get(result, "passed"));
    if (json_is_true(json_object_get(result, "enforced")))
        text_add(out, passed ? "Passed. " : "Failed. ");
    if (!passed && !json_array_size(findings)) {
        text_add(out, "%s", json_text_of(result, "problem"));
        return;
    }
    text_add(out, "Found ");
    const char *separator = "";
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        uint64_t threads = threads_of_kind(findings, kinds[i].kind);
        if (!threads)
            continue;
        text_add(out, "%s", separator);
        add_count(out, threads, kinds[i].noun);
        separator = " and ";
    }
    if (passed)
        text_add(out, "no %s", json_text_of(result, "level"));
    text_add(out, " in ");
    if (json_count_of(result, "test_jvms"))
        add_count(out, json_count_of(result, "test_jvms"), "test JVM");
    else
        add_count(out, json_count_of(result, "jvms"), "JVM");
    text_add(out, ".");
}

void result_add_summary(struct text *out, const json_t *finding)
{
    add_count(out, json_count_of(finding, "threads"), "thread");
    if (*json_text_of(finding, "trace")) {
        text_add(out, " could not be started; see %s", json_text_of(finding, "trace"));
        return;
    }
    if (json_count_of(finding, "pools")) {
        text_add(out, " in ");
        add_count(out, json_count_of(finding, "pools"), "pool");
    }
    text_add(out, ", named \"%s\"", json_text_of(finding, "name"));
}

static void print_line(const char *heading, const char *lead, const char *text)
{
    printf("%-*s%s", INDENT, heading, lead);
    line_visible(text);
    line_end();
}

/* The first test's stack, from the finding's line outwards. */
static void print_frames(const json_t *finding, const json_t *frames)
{
    size_t count = json_array_size(frames);
    size_t line = 0;
    while (line < count &&
           !strstr(json_text_of(finding, "label"), json_string_value(json_array_get(frames, line))))
        line++;
    for (size_t i = line + 1; i < count && i <= line + MAX_FRAMES_SHOWN; i++)
        print_line("", "  at ", json_string_value(json_array_get(frames, i)));
}

static void print_finding(const struct page *page, const json_t *finding)
{
    const char *heading = "";
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (!strcmp(json_text_of(finding, "kind"), kinds[i].kind))
            heading = kinds[i].heading;
    putchar('\n');
    print_line(heading, "", json_text_of(finding, "label"));
    const json_t *tests = json_object_get(finding, "tests");
    if (json_array_size(tests) == 1)
        print_frames(finding, json_object_get(json_array_get(tests, 0), "frames"));
    char buffer[FRAME_TEXT_BYTES];
    struct text summary = text_over(buffer, sizeof buffer);
    result_add_summary(&summary, finding);
    page_paragraph(page, "", INDENT, INK_PLAIN, "%s", buffer);
    heading = "Test";
    for (size_t i = 0; i < json_array_size(tests); i++) {
        const char *test = json_text_of(json_array_get(tests, i), "test");
        if (!*test)
            continue;
        print_line(heading, "", test);
        heading = "";
    }
}

static void print_lines(const struct page *page, const char *introduction, const json_t *lines)
{
    if (!json_array_size(lines))
        return;
    page_heading(page, "%s", introduction);
    for (size_t i = 0; i < json_array_size(lines); i++) {
        line_visible(json_string_value(json_array_get(lines, i)));
        line_end();
    }
}

static void print_notes(const struct page *page, const json_t *result)
{
    uint64_t allowed = json_count_of(result, "allowed");
    uint64_t ending = json_count_of(result, "ending");
    const json_t *notes = json_object_get(result, "notes");
    if (allowed)
        page_paragraph(page, "Note", INDENT, INK_PLAIN, "The patterns excused %s thread%s.",
                       count_words(allowed).text, plural(allowed));
    if (ending)
        page_paragraph(page, "Note", INDENT, INK_PLAIN,
                       "%s thread%s had been told to stop and had not yet ended.",
                       count_words(ending).text, plural(ending));
    for (size_t i = 0; i < json_array_size(notes); i++)
        page_paragraph(page, "Note", INDENT, INK_PLAIN, "%s",
                       json_string_value(json_array_get(notes, i)));
    if (*json_text_of(result, "problem") && json_array_size(json_object_get(result, "findings")))
        page_paragraph(page, "Note", INDENT, INK_PLAIN, "%s", json_text_of(result, "problem"));
}

void result_print(const json_t *result)
{
    struct page page = page_open(stdout);
    char buffer[2048];
    struct text headline = text_over(buffer, sizeof buffer);
    result_add_headline(&headline, result);
    page_paragraph(&page, "", 0,
                   json_is_true(json_object_get(result, "passed")) ? INK_GOOD : INK_ALARM, "%s",
                   buffer);
    print_notes(&page, result);
    const json_t *findings = json_object_get(result, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++)
        print_finding(&page, json_array_get(findings, i));
    json_t *lines = findings_allow_lines(findings);
    print_lines(&page, "Close them, or excuse them with these lines in an --allow-file:", lines);
    json_decref(lines);
    print_lines(&page, "These patterns matched nothing:", json_object_get(result, "unmatched"));
}
