/* Quantities as people read them. Each function returns its text by value, so a call can stand in
 * an argument list: printf("%s", count_words(n).text). */
#pragma once

#include <stdint.h>

struct words {
    char text[40];
};

struct words count_words(uint64_t count);    /* "1,003" */
struct words bytes_words(uint64_t bytes);    /* "512 KiB", "1.5 GiB" */
struct words duration_words(double seconds); /* "40 ms", "16 minutes", "3 days" */
struct words rate_words(double per_minute);  /* "16 a minute", "3 a day" */

/* "s", unless the count is 1. */
const char *plural(uint64_t count);
