/* Reads whatever is not a trace: thread dumps, hs_err files, logs and JFR recordings. */
#pragma once

#include "incident/incident.h"
#include "read/input.h"

/* Whether the input is for incidents_read, by its first bytes, which stay unread. */
bool input_is_incident(struct input *input);

enum file_finding {
    FILE_READ,
    FILE_IRRELEVANT,
    FILE_REFUSED,
};

/* Unless the file was read, `error` says why. `name` must outlive the incidents. */
enum file_finding incidents_read(struct incidents *incidents, struct input *input, const char *name,
                                 struct text *error);
