/* Waiting, skipping and the assertions that Criterion lacks. */
#pragma once

#include <criterion/criterion.h>
#include <stdbool.h>
#include <string.h>

/* Every wait fails after this long. It is generous, as no test asserts speed. */
#define PATIENCE_SECONDS 180

/* Evaluates `condition` again and again until it holds. */
#define wait_until(condition)                                                                      \
    for (double wait_began = seconds_now(); !(condition);)                                         \
    wait_a_little(wait_began, #condition, __FILE__, __LINE__)

#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        const char *whole_ = (text);                                                               \
        const char *part_ = (part);                                                                \
        cr_assert(strstr(whole_, part_), "no \"%s\" in:\n%.8000s", part_, whole_);                 \
    } while (0)

#define assert_lacks(text, part)                                                                   \
    do {                                                                                           \
        const char *whole_ = (text);                                                               \
        const char *part_ = (part);                                                                \
        cr_assert(!strstr(whole_, part_), "unwanted \"%s\" in:\n%.8000s", part_, whole_);          \
    } while (0)

/* Unless `present`, skips the test, saying that it needs `what`. With CI=true it fails instead. */
void require(bool present, const char *what);
void require_root(void);

/* The path of a program on PATH, which the test requires. */
const char *require_program(const char *name);

double seconds_now(void);
void wait_a_little(double began_seconds, const char *condition, const char *file, int line);
