/* From the bytes of a text file to a scan, in fixed memory. */
#pragma once

#include "incident/scan.h"
#include "read/input.h"

/* But for a thread dump in JSON, which may be one line of any length. */
#define MAX_LINE_BYTES (16U << 20)

/* Of UTF-16, in either order. */
bool has_byte_order_mark(const uint8_t *head, size_t bytes);

/* Reads UTF-16 if the input has a byte-order mark for it, and else UTF-8. */
void text_file_scan(struct input *input, struct scan *scan, struct text *error);
