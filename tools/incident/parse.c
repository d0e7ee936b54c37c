#include "incident/parse.h"

/* Numbers are cut to this, so that sums of a few cannot overflow. */
#define LARGEST (1ULL << 58)

static uint64_t scaled(uint64_t number, uint64_t unit)
{
    return number < LARGEST / unit ? number * unit : LARGEST;
}

uint64_t number_at(const char *text)
{
    text = text ? skip_blanks(text) : "";
    uint64_t number = 0, base = after_start(text, "0x") ? 16 : 10;
    for (text += base == 16 ? 2 : 0; number < LARGEST; text++) {
        char letter = (char)(*text | 0x20);
        if (!is_digit(*text) && (base == 10 || letter < 'a' || letter > 'f'))
            return number;
        number = number * base + (uint64_t)(is_digit(*text) ? *text - '0' : letter - 'a' + 10);
    }
    return LARGEST;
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
