/* The order of the writer's work. */
#include "read/reader.h"
#include "unit/record/rig.h"

#include <criterion/redirect.h>

/* Reading all limits takes time for each process on the machine, and a kill may come meanwhile. */
Test(writer, events_are_written_before_a_failure_is_looked_into, .init = cr_redirect_stderr)
{
    rig_start("");
    rig_take_turn();
    recorder_note("waiting");
    rig_put_failure();
    rig_take_turn();

    struct text error = text_over((char[256]){0}, 256);
    struct input *input = input_open(&(struct source){.path = trace_path()}, &error);
    struct reader *reader = reader_open(input);
    size_t frames = 0;
    for (struct batch batch; reader_next(reader, &batch, &error) > 0;)
        frames +=
            batch.event_count && batch.events[batch.event_count - 1]->body_case == EVENT(NOTE);
    reader_close(reader);
    input_close(input);
    cr_assert_eq(frames, 1, "the note must end a frame");
}
