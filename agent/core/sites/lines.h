/* What the stacks of an origin or a site say: its line, the frames around that, and who ran it. */
#pragma once

#include "core/sites/sites.h"

#define MAX_CALLERS 2

typedef void frame_visitor(void *context, uint32_t frame);

/* Visits the stacks that started the origin's threads, innermost first: the native one, the Java
 * one, and if its line is a parent's, the Java stack of each parent up to that. */
void origin_each_frame(const struct sites *sites, const struct origin *origin, frame_visitor *visit,
                       void *context);

/* Whether its pools were built, or else its threads started, by the thread that runs `main`. */
bool origin_is_from_main(const struct sites *sites, const struct origin *origin);
/* Whether its threads are started by code that accepts connections. */
bool origin_is_from_acceptor(const struct sites *sites, const struct origin *origin);

/* The frames around a site's line. Any may be 0. */
struct path {
    uint32_t entry; /* what the line calls, unless that is only plumbing */
    uint32_t maker; /* the library's line that builds the pool or starts the thread */
    uint32_t callers[MAX_CALLERS];
    bool is_shared; /* the line builds a library's pool for all its users, as in a static
                       initialiser */
    /* Where the calls whose threads stay part from those whose threads end. */
    uint32_t forgetful, careful;
};

struct path site_path(const struct sites *sites, const struct site *site);
