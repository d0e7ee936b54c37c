/* Tells a trace from the other sources, and has the right reader read it. */
#include "incident/files.h"
#include "incident/replay.h"
#include "load/load.h"

static bool read_last_incident(struct trace_request request, struct input *input,
                               struct trace *trace)
{
    struct text error = text_over(trace->error, sizeof trace->error);
    struct incidents *incidents = incidents_create();
    bool read = incidents_read(incidents, input, trace->name, &error) == FILE_READ;
    uint32_t runs = 0;
    for (struct incident *each = incidents->all; each; each = each->next, runs++)
        if (each->ends_a_file)
            request.events = (struct event_source){incident_replay, each};
    read = read && trace_read(&request, trace);
    trace->runs = runs;
    incidents_free(incidents);
    return read;
}

bool source_read(const struct trace_request *given, struct trace *trace)
{
    if (given->events.send || given->input || given->source.follow)
        return trace_read(given, trace);
    *trace = (struct trace){.name = source_name(&given->source)};
    struct text error = text_over(trace->error, sizeof trace->error);
    struct trace_request request = *given;
    request.input = input_open(&given->source, &error);
    if (!request.input)
        return false;
    bool read = input_is_incident(request.input) ? read_last_incident(*given, request.input, trace)
                                                 : trace_read(&request, trace);
    input_close(request.input);
    return read;
}
