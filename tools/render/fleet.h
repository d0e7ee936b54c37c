/* The report on several JVMs. It keeps a few lines of each instance and one entry for each distinct
 * site, so that no model need outlive its turn. */
#pragma once

#include "render/report.h"

struct fleet;

struct fleet *fleet_create(void);
void fleet_add(struct fleet *fleet, const struct report *report);

/* Frees the fleet. Returns what `report --json` prints, or NULL if nothing was added.
 * `max_sites` may be 0 for all. */
json_t *fleet_finish(struct fleet *fleet, size_t max_sites);

/* Writes that value to stdout as text. */
void fleet_print(const json_t *summary);
