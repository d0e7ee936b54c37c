/* Text for people, wrapped at 80 columns. Whatever passes through here is made safe for a terminal.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define PAGE_COLUMNS 80
#define SPARK_COLUMNS 12

enum ink {
    INK_PLAIN,
    INK_BOLD,
    INK_ALARM,
    INK_GOOD,
    INK_FAINT,
};

struct page {
    FILE *out;
    bool colour;
    bool unicode;
};

/* It has colour only on a terminal and without NO_COLOR, and is ASCII unless the locale is UTF-8.
 * Names are written as UTF-8 regardless. */
struct page page_open(FILE *out);

/* Writes `lead`, padded to `indent` columns, and then the text, wrapped under itself. A frame, a
 * path, a "name" or a `command` is never split, even if its line is then too long. */
void page_paragraph(const struct page *page, const char *lead, int indent, enum ink ink,
                    const char *format, ...) __attribute__((format(printf, 5, 6)));

/* A site's label, and the name of its threads unless that is empty. */
void page_site(const struct page *page, int indent, bool blamed, const char *label,
               const char *name);

/* An empty line, then a line of ASCII in bold. */
void page_heading(const struct page *page, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Draws the values, from 0 to their highest, in SPARK_COLUMNS. There is at least one. */
void page_spark(const struct page *page, const uint32_t *values, size_t count);
