/* The report as one page that needs no other file. The page's own code is in web/, and this
 * gives it its data. Each part of the data has a share of the page's size and holds what matters
 * most, so a page stays under 5 MB whatever the trace. */
#pragma once

#include "render/report.h"

/* What the page needs and the model does not keep. This sets the hooks that gather it. */
struct html_watch *html_watch(struct trace_hooks *hooks);
void html_watch_free(struct html_watch *watch);

/* Writes it to stdout. */
void html_print(const struct report *report, struct html_watch *watch);
