/* Turns an incident into the events that a trace of the same JVM would have had, as far as its
 * files tell. */
#pragma once

#include "incident/incident.h"
#include "read/trace.h"

/* `incident` is a struct incident. */
void incident_replay(void *incident, struct event_sink sink);
