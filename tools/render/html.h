/* The report as one page that needs no other file. The page's own code is in web/, and this
 * gives it its data. Each part of the data has a share of the page's size and holds what matters
 * most, so a page stays under 5 MB whatever the trace. */
#pragma once

#include "render/ended.h"
#include "render/report.h"

/* Writes it to stdout. */
void html_print(const struct report *report, const struct ended_threads *ended);
