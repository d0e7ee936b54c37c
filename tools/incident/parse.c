#include "incident/parse.h"

#include <stdlib.h>

/* Numbers are cut to this, so that sums of a few cannot overflow. */
#define LARGEST (1ULL << 58)

static uint64_t scaled(uint64_t number, uint64_t unit)
{
    return number < LARGEST / unit ? number * unit : LARGEST;
}

uint64_t number_at(const char *text)
{
    text = text ? skip_blanks(text) : "";
    return is_digit(*text) ? scaled(strtoull(text, NULL, text[1] == 'x' ? 16 : 10), 1) : 0;
}

uint64_t bytes_at(const char *text)
{
    text = text ? skip_blanks(text) : "";
    char unit = *skip_blanks(text + strspn(text, "0123456789"));
    return scaled(number_at(text), unit == 'k' || unit == 'K' ? 1024 : 1);
}

uint64_t decimal_at(const char *text, uint64_t unit)
{
    text = text ? skip_blanks(text) : "";
    uint64_t value = scaled(number_at(text), unit);
    while (is_digit(*text))
        text++;
    if (*text == '.' || *text == ',')
        while (is_digit(*++text))
            value += (uint64_t)(*text - '0') * (unit /= 10);
    return value;
}
