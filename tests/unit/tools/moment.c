#include "cli/moment.h"
#include "support/harness.h"
#include "unit/tools/sample.h"

#include <criterion/redirect.h>
#include <time.h>

/* The trace begins at 14:00 UTC, which is 15:00 here. */
static double seconds_into(uint64_t length_seconds, const char *text)
{
    setenv("TZ", "CET-1", true);
    tzset();
    struct moment moment;
    cr_assert(moment_parse("--since", text, &moment), "%s", text);
    return (double)moment_resolve(&moment, SAMPLE_START_UNIX_US, length_seconds * SECOND_US) / 1e6;
}

Test(moment, times_are_understood_as_people_type_them)
{
    static const struct {
        const char *text;
        double seconds;
    } cases[] = {
        {"90s", 90},
        {"90", 90},
        {"+5m", 300},
        {" 5 min ", 300},
        {"1h30m", 5400},
        {"1.5H", 5400},
        {"250ms", 0.25},
        {"2 days", 172800},
        {"-5m", 3300},
        {"5 minutes ago", 3300},
        {"15:02", 120},
        {"15:02:11.250", 131.25},
        {"15:02:11,250", 131.25},
        {"14:02Z", 120},
        {"14:02:11 UTC", 131},
        {"09:02-05:00", 120},
        {"14:55", -300},
        {"17:00", 7200},
        {"2026-03-01", -54000},
        {"2026-03-01 15:02", 120},
        {"2026-03-01T14:02:11Z", 131},
        {"2026-03-01T16:02:11.5+02:00", 131.5},
        {"2026-03-01T14:02:11+0000", 131},
        {"2026-03-01T10:32:11-0330", 131},
        {"2026-03-01T15:02:11 +01", 131},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect_float_eq(seconds_into(3600, cases[i].text), cases[i].seconds, 1e-9, "%s",
                           cases[i].text);
}

Test(moment, a_clock_time_is_its_latest_within_the_trace)
{
    cr_assert_eq(seconds_into(12 * 3600, "01:00"), 10 * 3600);
    cr_assert_eq(seconds_into(50 * 3600, "16:00"), 49 * 3600);
}

Test(moment, what_is_no_time_or_is_ambiguous_is_refused, .init = cr_redirect_stderr)
{
    static const char *const cases[] = {"",           "soon",  "5 parsecs", "1h30",
                                        "25:00",      "14:61", "2:30pm",    "01/02/2026",
                                        "2026-02-30", "1e99s", "-",         "14:02 CET"};
    struct moment moment;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect_not(moment_parse("--since", cases[i], &moment), "%s", cases[i]);
}
