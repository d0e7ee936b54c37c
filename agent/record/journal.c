#include "record/journal.h"

#include "record/log.h"

#include <errno.h>
#include <signal.h>
#include <sys/auxv.h>
#include <unistd.h>

#define MODEL_BYTES (48U << 20)
#define SCRATCH_BYTES (20U << 20)
#define TOTALS_BYTES 100 /* of an origin in a checkpoint, roughly */
#define RETRY_NS (500 * NS_PER_MS)
#define COMPLAIN_EVERY_NS (3600 * NS_PER_S)
#define NOT_OPENED (-ENOTCONN)

void journal_open(struct journal *journal, const struct options *options, pb_process *process)
{
    journal->start_ns = clock_now_ns();
    struct label label = label_blank();
    label.start_unix_us = process->start_unix_us = clock_read_ns(CLOCK_REALTIME) / NS_PER_US;
    label.pid = process->pid = (uint32_t)getpid();
    label.run_id = process->run_id =
        XXH3_64bits_withSeed((const void *)getauxval(AT_RANDOM), 8, journal->start_ns);
    trace_file_init(&journal->file, options, &label);
    journal->off = !*options->file;
    journal->fault = journal->off ? 0 : NOT_OPENED;
    journal->unwritten = journal->retry_ns = journal->complained_ns = 0;
    journal->told_of_other_path = false;

    model_restart(journal->model);
    journal->model->fate = FATE_RUNNING;
    pb_event event = event_of(process, 0);
    model_apply(journal->model, &event);
}

void journal_close(struct journal *journal)
{
    trace_file_close(&journal->file);
    spares_release(&journal->spares);
}

static const char *explain(int fault)
{
    switch (-fault) {
    case ENXIO:
        return "the FIFO has no reader";
    case EPIPE:
        return "the FIFO's reader has left";
    case EAGAIN:
        return "the FIFO's reader is not keeping up";
    case EBUSY:
        return "another JVM is writing to the FIFO";
    case ELOOP:
        return "its path goes through another user's link in a shared folder";
    default:
        return strerror(-fault);
    }
}

static void fail(struct journal *journal, int fault)
{
    uint64_t now_ns = clock_now_ns();
    journal->fault = fault;
    journal->retry_ns = now_ns + RETRY_NS;
    if (fault == -EBADF) { /* the program closed the descriptor, which the next turn mends */
        journal->retry_ns = now_ns;
        return;
    }
    if (journal->complained_ns && now_ns - journal->complained_ns < COMPLAIN_EVERY_NS)
        return;
    journal->complained_ns = now_ns;
    log_message("cannot write %s: %s. The JVM goes on, and the trace will resume when it can.",
                journal->file.path, explain(fault));
}

static void write_frame(void *context, const void *frame, size_t bytes, size_t events)
{
    struct journal *journal = context;
    if (!journal->fault && !journal->off) {
        int error = frame ? trace_file_write(&journal->file, frame, bytes) : -ENOMEM;
        if (error)
            fail(journal, error);
    }
    if (!journal->in_checkpoint)
        *(journal->fault ? &journal->unwritten : &journal->segment_events) += events;
}

bool journal_reserve(struct journal *journal)
{
    journal->model = model_create(MODEL_BYTES);
    journal->scratch = arena_create(SCRATCH_BYTES);
    return journal->model && journal->scratch && arena_reserve(journal->model->arena) &&
           arena_reserve(journal->scratch) &&
           encoder_reserve(&journal->encoder, write_frame, journal);
}

void journal_flush(struct journal *journal)
{
    encoder_flush(&journal->encoder);
}

static void write_checkpoint(struct journal *journal)
{
    uint64_t bytes_before = journal->file.newest.bytes;
    journal->fault = 0;
    journal->in_checkpoint = true;
    journal->model->loss.unwritten = journal->unwritten;
    model_checkpoint(journal->model, encoder_event, &journal->encoder);
    journal_flush(journal);
    journal->in_checkpoint = false;
    if (journal->fault)
        return;
    /* However small the segments, most of what is written must be news. */
    uint64_t least_bytes = 2 * (journal->file.newest.bytes - bytes_before);
    uint64_t segment_bytes = trace_file_segment_bytes(&journal->file);
    journal->rotate_at_bytes = segment_bytes > least_bytes ? segment_bytes : least_bytes;
}

static void rotate(struct journal *journal)
{
    journal_flush(journal);
    spares_release(&journal->spares);
    int error = trace_file_begin_rotation(&journal->file);
    if (!error) {
        write_checkpoint(journal);
        error = trace_file_end_rotation(&journal->file, !journal->fault);
    }
    if (error)
        fail(journal, error);
    if (!journal->fault)
        journal->segment_events = 0;
}

static bool segment_full(const struct journal *journal)
{
    return journal->file.newest.bytes >= journal->rotate_at_bytes;
}

static void reopen(struct journal *journal)
{
    struct trace_file *file = &journal->file;
    spares_release(&journal->spares);
    journal->segment_events = 0;
    int error = trace_file_open(file, journal->scratch);
    if (error) {
        fail(journal, error);
        return;
    }
    if (file->taken && !journal->told_of_other_path)
        log_message("left %s alone, as %s. The trace is %s", file->base, file->taken, file->path);
    journal->told_of_other_path = file->taken != NULL;
    if (file->default_fault)
        log_message("cannot write in the working folder: %s. The trace is %s",
                    explain(file->default_fault), file->path);
    file->default_fault = 0;
    write_checkpoint(journal);
}

void journal_tend(struct journal *journal, bool insist)
{
    struct trace_file *file = &journal->file;
    enum file_health health = file->newest.held.fd == 0 ? FILE_INTACT : trace_file_check(file);
    if (health != FILE_INTACT) {
        trace_file_close(file);
        journal->fault = NOT_OPENED;
    }
    if (health == FILE_DESTROYED) {
        journal->unwritten += journal->segment_events;
        journal_note(journal, "The trace file was deleted or truncated. Threads that had ended by "
                              "then are only in the totals.");
    }
    /* A FIFO's reader is often started at the same moment as the JVM, and should miss nothing. */
    if (!journal->fault ||
        (!insist && journal->fault != -ENXIO && clock_now_ns() < journal->retry_ns))
        return;
    journal_flush(journal);
    if (file->newest.held.fd == 0)
        reopen(journal);
    else if (file->newest.bytes && !file->stream &&
             (journal->fault == -EFBIG || segment_full(journal)))
        rotate(journal);
    else
        write_checkpoint(journal);
}

/* Between two events the model and the file agree, so that is when a segment may end. */
static void rotate_if_full(struct journal *journal)
{
    if (journal->off || journal->fault || !segment_full(journal))
        return;
    journal_flush(journal);
    journal_tend(journal, true); /* whatever has taken the path must not be rotated away */
    if (!journal->fault && segment_full(journal))
        rotate(journal);
}

void journal_step(struct journal *journal, const struct step *step)
{
    rotate_if_full(journal);
    model_step(journal->model, step);
    if (!journal->off)
        encoder_step(&journal->encoder, step);
}

static pb_event apply(struct journal *journal, const void *body, uint64_t time_us)
{
    rotate_if_full(journal);
    pb_event event = event_of(body, time_us);
    model_apply(journal->model, &event);
    return event;
}

bool journal_define(struct journal *journal, const void *definition)
{
    pb_event event = apply(journal, definition, 0);
    uint32_t *id;
    enum id_table table = definition_table(definition, &id);
    if (!model_definition(journal->model, table, *id))
        return false;
    journal->defined_bytes +=
        protobuf_c_message_get_packed_size(definition) + (table == ID_ORIGIN ? TOTALS_BYTES : 0);
    encoder_event(&journal->encoder, &event);
    return true;
}

/* A JVM that is asked to stop exits with 128 plus the signal. */
static bool ended_well(const pb_exit *exit)
{
    return exit->how == EXIT_HOW(DETACH) ||
           (exit->how == EXIT_HOW(EXIT) &&
            (!exit->status || exit->status == 128 + SIGTERM || exit->status == 128 + SIGINT ||
             exit->status == 128 + SIGHUP));
}

void journal_event(struct journal *journal, const void *body, uint64_t time_us)
{
    pb_event event = apply(journal, body, time_us);
    encoder_event(&journal->encoder, &event);
    struct label label = journal->file.label;
    if (event.body_case == EVENT(FAILURE)) {
        label.flags |= LABEL_FAILED;
        label.failed_unix_s =
            (uint32_t)(process_unix_us(journal->model->process, time_us) / 1000000);
    } else if (event.body_case == EVENT(EXIT)) {
        label.flags |= ended_well(event.exit) ? LABEL_ENDED_WELL : 0;
        label.fate = FATE_OTHER_DEATH;
    }
    trace_file_relabel(&journal->file, &label);
}

void journal_note(struct journal *journal, const char *text)
{
    pb_note note = PB_INIT(NOTE);
    note.text = (char *)text;
    journal_event(journal, &note, journal_now_us(journal));
}
