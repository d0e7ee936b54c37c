#include "load/load.h"

#include "cli/message.h"
#include "load/fate.h"

#include <inttypes.h>

static void complain_of_losses(const struct trace *trace)
{
    if (trace->gaps)
        complain("%s: skipped %" PRIu64 " damaged bytes in %" PRIu64
                 " place%s, from offset %" PRIu64 "; the events there are lost",
                 trace->name, trace->skipped_bytes, trace->gaps, trace->gaps == 1 ? "" : "s",
                 trace->first_gap_offset);
    if (trace->gzip_broken)
        complain("%s: its gzip stream is damaged or cut; read what came before", trace->name);
    else if (trace->cut_bytes)
        complain("%s: skipped its last %" PRIu64 " bytes, a frame that was cut short or is still "
                 "being written",
                 trace->name, trace->cut_bytes);
    if (trace->model->in_checkpoint)
        complain("%s: ends within a checkpoint, so threads may be missing", trace->name);
    if (trace->model->out_of_room)
        complain("%s: needs more memory than `ulimit -v` allows, or than the %lu MiB that a model "
                 "may take; the rest is left out",
                 trace->name, MODEL_BYTES >> 20);
}

bool trace_load(const struct trace_request *request, struct trace *trace)
{
    if (!source_read(request, trace)) {
        complain("%s: %s", trace->name, trace->error);
        return false;
    }
    complain_of_losses(trace);
    if (!trace->model->exit)
        trace->model->fate = trace->until_us == trace->model->now_us
                                 ? FATE_RUNNING
                                 : fate_find(request->source.path, trace->model);
    if (trace->runs > 1 &&
        (!request->hooks.on_run_end || trace->model->source->type != SOURCE(TRACE)))
        complain("%s: holds %u runs, one after another; this is the last", trace->name,
                 trace->runs);
    return true;
}
