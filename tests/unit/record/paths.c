#include "record/file/paths.h"

#include <criterion/criterion.h>
#include <time.h>

Test(paths, the_time_in_a_name_is_utc_on_any_day)
{
    for (time_t time = 0; time < 4200000000; time += 86400 * 17 + 3661) {
        char expected[64];
        char path[PATH_MAX];
        strftime(expected, sizeof expected, "a-42-%Y%m%dT%H%M%SZ-%%-%%x", gmtime(&time));
        path_expand("a-%p-%t-%%-%x",
                    &(struct label){.start_unix_us = (uint64_t)time * 1000000, .pid = 42}, path);
        cr_assert_str_eq(path, expected);
    }
}
