/* The gate: decides from the JVMs of a run whether it fails, and says why. docs/testing.md has the
 * rules and the JSON of its result. */
#pragma once

#include "cli/verb.h"
#include "render/report.h"

#define EXIT_FOUND 3

/* The gate's options, counted from the first of them in a verb's table. */
enum {
    GATE_FAIL_ON,
    GATE_ALLOW,
    GATE_ALLOW_FILE,
    GATE_WRITE_ALLOW,
    GATE_JUNIT,
};

// clang-format off
#define GATE_OPTIONS(first)                                                                        \
    [(first) + GATE_FAIL_ON] = {"fail-on", "LEVEL", "exit 3 on a failure, a leak or leftovers"},   \
    [(first) + GATE_ALLOW] = {"allow", "PATTERN", "excuse threads by name or frame; may repeat",   \
                              .repeats = true},                                                    \
    [(first) + GATE_ALLOW_FILE] = {"allow-file", "FILE", "such patterns, one a line; may repeat",  \
                                   .repeats = true},                                               \
    [(first) + GATE_WRITE_ALLOW] = {"write-allow", "FILE", "add the lines that excuse what is found"}, \
    [(first) + GATE_JUNIT] = {"junit", "FILE", "write the findings as JUnit XML"}
// clang-format on

#define GATE_HELP                                                                                  \
    "LEVEL is failure (a thread was refused), leak, or leftovers (the code under test\n"           \
    "left a thread running). Each includes those before it.\n"

struct gate;

/* NULL after a complaint about the options. With `watch_builds` it has a say on a build or a test
 * run even if no option asks for one, but then fails nothing. */
struct gate *gate_open(const struct arguments *arguments, int first_option, bool watch_builds);
void gate_close(struct gate *gate);

/* Whether an option asked for it. */
bool gate_is_wanted(const struct gate *gate);

/* `packages` are those with which the report was diagnosed. */
void gate_add(struct gate *gate, const struct report *report, const char *packages);

/* Notes that some evidence is missing, so that the gate cannot pass. The first reason is kept. */
void gate_doubt(struct gate *gate, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* A new reference to the result so far, or NULL if the gate has no say. */
json_t *gate_result(const struct gate *gate);

/* Does --write-allow, and returns the exit status for a result, which may be NULL. */
int gate_conclude(const struct gate *gate, const json_t *result);
