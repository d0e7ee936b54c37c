#include "cli/moment.h"

#include "cli/message.h"
#include "core/base/arena.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define SECOND_US 1000000LL
#define DAY_SECONDS 86400
/* About 3,000 years. Times are cut to this, so that sums of them cannot overflow. */
#define LONGEST_US 100000000000000000LL

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t");
}

/* 0 if the word is no unit. */
static double unit_seconds(const char *word, size_t length)
{
    static const struct {
        const char *name; /* any start of it will do */
        double seconds;
    } units[] = {{"seconds", 1},        {"secs", 1},
                 {"minutes", 60},       {"mins", 60},
                 {"hours", 3600},       {"hrs", 3600},
                 {"days", DAY_SECONDS}, {"ms", 1e-3},
                 {"us", 1e-6},          {"weeks", 7 * DAY_SECONDS}};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (!strncasecmp(word, units[i].name, length))
            return units[i].seconds;
    return 0;
}

/* Returns what follows the duration, or NULL if there is none. */
static const char *read_duration(const char *text, int64_t *us)
{
    double total_us = 0;
    const char *at = text;
    while (isdigit((unsigned char)at[*at == '.'])) {
        char *end;
        double number = strtod(at, &end);
        const char *unit = skip_spaces(end);
        size_t length = 0;
        while (isalpha((unsigned char)unit[length]))
            length++;
        double seconds = unit_seconds(unit, length);
        if (seconds == 0 || (!length && (at != text || *unit)))
            return NULL;
        total_us += number * seconds * SECOND_US;
        at = skip_spaces(unit + length);
    }
    if (at == text || total_us > (double)LONGEST_US)
        return NULL;
    *us = (int64_t)(total_us + 0.5);
    return at;
}

bool duration_parse(const char *text, int64_t *us)
{
    const char *rest = read_duration(skip_spaces(text), us);
    return rest && !*rest;
}

static bool parse_offset(const char *text, struct moment *moment)
{
    const char *rest = read_duration(text + (*text == '+' || *text == '-'), &moment->us);
    moment->kind = *text == '-' || (rest && *rest) ? MOMENT_BEFORE_END : MOMENT_AFTER_START;
    return rest && (!*rest || !strcmp(rest, "ago"));
}

/* Reads "14:02", "14:02:11" or "14:02:11.250". Returns what follows, or NULL. */
static const char *read_clock(const char *text, struct tm *fields, int64_t *fraction_us)
{
    const char *rest = strptime(skip_spaces(text), "%H:%M", fields); /* musl's skips none */
    if (!rest || *rest != ':')
        return rest;
    rest = strptime(rest, ":%S", fields);
    if (!rest || (*rest != '.' && *rest != ','))
        return rest;
    int64_t place_us = SECOND_US;
    while (isdigit((unsigned char)*++rest)) {
        place_us /= 10;
        *fraction_us += (*rest - '0') * place_us;
    }
    return rest;
}

/* Reads "+02", "+0200" or "+02:00". Returns what follows, or NULL. Not every C library's strptime
 * knows %z. */
static const char *read_zone_offset(const char *text, long *east_seconds)
{
    struct tm offset = {0};
    if ((*text != '+' && *text != '-') || strspn(text + 1, "0123456789") < 2)
        return NULL;
    const char *rest = strptime(text + 1, "%H", &offset);
    if (rest && (*rest == ':' || isdigit((unsigned char)*rest))) {
        rest += *rest == ':';
        rest = strspn(rest, "0123456789") == 2 ? strptime(rest, "%M", &offset) : NULL;
    }
    *east_seconds = (*text == '-' ? -60L : 60L) * (offset.tm_hour * 60 + offset.tm_min);
    return rest;
}

/* Reads "", "Z", "UTC" or an offset, up to the end of the text. */
static bool read_zone(const char *text, bool *zoned, long *east_seconds)
{
    text = skip_spaces(text);
    *zoned = *text != '\0';
    *east_seconds = 0;
    if (!*zoned || !strcasecmp(text, "UTC"))
        return true;
    const char *rest = *text == 'Z' ? text + 1 : read_zone_offset(text, east_seconds);
    return rest && !*skip_spaces(rest);
}

static bool parse_calendar(const char *text, struct moment *moment)
{
    struct tm fields = {.tm_isdst = -1};
    int64_t fraction_us = 0;
    long east_seconds;
    const char *rest = strptime(text, "%Y-%m-%d", &fields);
    moment->kind = rest ? MOMENT_DATE : MOMENT_CLOCK;
    if (!rest || *skip_spaces(rest))
        rest = read_clock(rest ? rest + (*rest == 'T') : text, &fields, &fraction_us);
    if (!rest || !read_zone(rest, &moment->zoned, &east_seconds))
        return false;
    int day = fields.tm_mday;
    int64_t seconds = fields.tm_hour * 3600 + fields.tm_min * 60 + fields.tm_sec;
    if (moment->kind == MOMENT_DATE)
        seconds = moment->zoned ? timegm(&fields) : mktime(&fields);
    moment->us = (seconds - east_seconds) * SECOND_US + fraction_us;
    return fields.tm_mday == day; /* 30 February became a day in March */
}

bool date_parse(const char *text, struct moment *moment)
{
    return parse_calendar(skip_spaces(text), moment) && moment->kind == MOMENT_DATE;
}

bool moment_parse(const char *option, const char *text, struct moment *moment)
{
    *moment = (struct moment){0};
    if (!text || parse_offset(skip_spaces(text), moment) ||
        parse_calendar(skip_spaces(text), moment))
        return true;
    complain("%s: '%s' is not a time; try 14:02:11, 2026-03-01T14:02:11Z, 90s or -5m", option,
             text);
    return false;
}

/* The clock time, so many days after the day of `unix_us`. */
static int64_t clock_on_day(const struct moment *moment, int64_t unix_us, int days)
{
    time_t seconds = unix_us / SECOND_US;
    if (moment->zoned)
        return (seconds / DAY_SECONDS + days) * DAY_SECONDS * SECOND_US + moment->us;
    struct tm day;
    localtime_r(&seconds, &day);
    int clock = (int)(moment->us / SECOND_US);
    day.tm_mday += days;
    day.tm_hour = clock / 3600;
    day.tm_min = clock / 60 % 60;
    day.tm_sec = clock % 60;
    day.tm_isdst = -1;
    return mktime(&day) * SECOND_US + moment->us % SECOND_US;
}

static int64_t resolve_clock(const struct moment *moment, int64_t start_us, int64_t end_us)
{
    int days = 1;
    while (days > -2 && clock_on_day(moment, end_us, days) > end_us)
        days--;
    int64_t before = clock_on_day(moment, end_us, days);
    int64_t after = clock_on_day(moment, end_us, days + 1);
    return start_us - before <= after - end_us ? before : after;
}

static int64_t bounded(uint64_t us)
{
    return us < LONGEST_US ? (int64_t)us : LONGEST_US;
}

int64_t moment_resolve(const struct moment *moment, uint64_t start_unix_us, uint64_t length_us)
{
    int64_t start_us = bounded(start_unix_us);
    switch (moment->kind) {
    case MOMENT_BEFORE_END:
        return bounded(length_us) - moment->us;
    case MOMENT_CLOCK:
        return resolve_clock(moment, start_us, start_us + bounded(length_us)) - start_us;
    case MOMENT_DATE:
        return moment->us - start_us;
    default:
        return moment->us;
    }
}

void text_add_date(struct text *out, uint64_t unix_us, int decimals)
{
    time_t seconds = (time_t)(unix_us / SECOND_US);
    struct tm fields;
    char date[48];
    strftime(date, sizeof date, "%F %T", localtime_r(&seconds, &fields));
    text_add(out, "%s", date);
    if (!decimals)
        return;
    snprintf(date, sizeof date, "%06u", (unsigned)(unix_us % SECOND_US));
    text_add(out, ".%.*s", decimals, date);
}
