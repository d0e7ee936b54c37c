/* What the steps of sites_find share. A step that returns false has run out of room. */
#pragma once

#include "core/sites/names.h"
#include "core/sites/sites.h"

/* What is known of one origin. */
struct origin_facts {
    struct site *site;
    const struct thread *newest; /* of those that are live */
    uint32_t frame;              /* the best Java frame, its own or an ancestor's */
    uint32_t anchor;             /* the origin whose stack has that frame */
    uint32_t next_origin;
    uint32_t live, staying, pools;
};

struct pool {
    uint64_t id;
    uint32_t workers;
    uint16_t origin;     /* of a worker whose creation was seen, or 0 */
    uint16_t counted_by; /* the last site that counted it */
};

static inline bool is_live(const struct sites *sites, const struct thread *thread)
{
    return sites->at_failure ? thread->is.live_at_failure : !thread->is.ended;
}

static inline bool is_unjoined(const struct sites *sites, const struct thread *thread)
{
    return sites->at_failure ? thread->is.unjoined_at_failure : thread->is.unjoined;
}

/* Gives each origin its site. */
bool group_by_stack(struct sites *sites);
/* The site with this label, made if need be; NULL if out of room. */
struct site *site_labelled(struct sites *sites, const char *label, uint32_t kind);
struct site *site_of_kind(struct sites *sites, uint32_t jvm_kind);
/* NULL if it has not been made. */
struct site *site_find_kind(const struct sites *sites, uint32_t jvm_kind);

/* Gives a site to each thread whose creation was not seen. */
bool group_by_name(struct sites *sites);

bool pools_list(struct sites *sites);
struct pool *pool_of(const struct sites *sites, const struct thread *thread);
void pools_count(const struct sites *sites, struct site *site, uint16_t serial);

void activity_summarise(const struct sites *sites, struct site *site);
