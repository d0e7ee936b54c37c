/* Builds output for stdout where there is a line for each thread or event. A call to stdio for each
 * value would be most of the time that such a verb takes. Flush before using stdio itself. */
#pragma once

#include <stdint.h>
#include <string.h>

/* Sets stdout up for many lines. Call it before any output. */
void lines_prepare(void);

/* Room for a few bytes, which the caller must fill. */
char *line_room(size_t bytes);

/* For a short literal, whose length the compiler knows. */
static inline void line_word(const char *word)
{
    size_t bytes = strlen(word);
    memcpy(line_room(bytes), word, bytes); // NOLINT(bugprone-not-null-terminated-result)
}

void line_char(char character);
void line_text(const char *text);
/* The same, but faster for kilobytes and slower for a word. */
void line_long_text(const char *text);
/* `count` may be negative. */
void line_spaces(int count);
/* With spaces before it, to fill this many columns. */
void line_number(uint64_t value, int columns);
/* With zeros before it, to make this many digits. */
void line_hexadecimal(uint64_t value, int digits);
/* A name from outside, as text_add_visible would have it. Returns its characters. */
int line_visible(const char *name);
/* The same as a JSON string. */
void line_json_text(const char *name);
/* The local time of day, "14:02:11.250", with 3 or 6 decimals. */
void line_clock(uint64_t unix_us, int decimals);

void line_flush(void);
/* Ends the line, and flushes. */
void line_end(void);
