/* Undoes what editors, terminals and web pages do to text. */
#pragma once

#include <stddef.h>

/* Makes every line end a line feed and every no-break space a space. Drops NULs, a terminal's
 * colour codes, and byte-order marks, which joined files have in the middle. It may overwrite the
 * byte after the text, and returns the new length. */
size_t text_tidy(char *lines, size_t bytes);
