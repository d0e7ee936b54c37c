#include "core/base/words.h"

#include "core/base/arena.h"
#include "core/base/text.h"

#include <inttypes.h>

static const struct {
    const char *name, *one;
    double seconds;
} periods[] = {
    {"second", "a second", 1},
    {"minute", "a minute", 60},
    {"hour", "an hour", 3600},
    {"day", "a day", 86400},
};

const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static uint64_t rounded(double value)
{
    return value < 1e18 ? (uint64_t)(value > 0 ? value + 0.5 : 0) : UINT64_MAX;
}

struct words count_words(uint64_t count)
{
    struct words words;
    struct text out = text_over(words.text, sizeof words.text);
    uint64_t scale = 1;
    while (count / scale >= 1000)
        scale *= 1000;
    text_add(&out, "%" PRIu64, count / scale);
    while (scale /= 1000)
        text_add(&out, ",%03" PRIu64, count / scale % 1000);
    return words;
}

struct words bytes_words(uint64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double value = (double)bytes;
    size_t unit = 0;
    for (; value >= 1000; unit++)
        value /= 1024;
    struct words words;
    struct text out = text_over(words.text, sizeof words.text);
    uint64_t tenths = rounded(value * 10);
    if (tenths < 100 && tenths % 10)
        text_add(&out, "%" PRIu64 ".%" PRIu64 " %s", tenths / 10, tenths % 10, units[unit]);
    else
        text_add(&out, "%" PRIu64 " %s", rounded(value), units[unit]);
    return words;
}

struct words duration_words(double seconds)
{
    struct words words;
    struct text out = text_over(words.text, sizeof words.text);
    size_t unit = COUNT_OF(periods) - 1;
    while (unit && seconds < 2 * periods[unit].seconds)
        unit--;
    uint64_t count = rounded(seconds / periods[unit].seconds);
    if (seconds < 0.001)
        text_add(&out, "under 1 ms");
    else if (seconds < 1)
        text_add(&out, "%" PRIu64 " ms", rounded(seconds * 1000));
    else
        text_add(&out, "%s %s%s", count_words(count).text, periods[unit].name, plural(count));
    return words;
}

struct words rate_words(double per_minute)
{
    size_t unit = 0;
    while (unit + 1 < COUNT_OF(periods) && per_minute / 60 * periods[unit].seconds < 3)
        unit++;
    uint64_t count = rounded(per_minute / 60 * periods[unit].seconds);
    struct words words;
    struct text out = text_over(words.text, sizeof words.text);
    text_add(&out, "%s %s", count ? count_words(count).text : "under 1", periods[unit].one);
    return words;
}
