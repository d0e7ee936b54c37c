/* The probes' way into the trace: the ring, and the thread that empties it. Any thread may call
 * anything here but start and stop. Only start, stop and sync ever wait. */
#pragma once

#include "core/options.h"
#include "record/hot.h"
#include "record/records.h"

#include <pthread.h>

/* How full the ring may be for a record to go in. */
enum urgency {
    URGENCY_LOW,    /* a later record makes up for it, so a drop is no loss */
    URGENCY_NORMAL, /* a drop is counted */
    URGENCY_VITAL,  /* has room kept for it */
};

/* Reserves all memory on first use, and begins a run. False if the memory cannot be had.
 * Fills in the identity of the run, which later Process events must repeat. */
bool recorder_start(const struct options *options, pb_process *process);
/* Ends the run, closes the file and ends the writer thread. False if the writer is stuck. */
bool recorder_stop(void);
bool recorder_active(void);
/* False if the writer thread cannot be created. Until it is, a sync does its work. */
bool recorder_ensure_writer(void);
/* Whether the last write to the trace worked. */
bool recorder_writing(void);

/* NULL if tracing is off or the ring is full. Otherwise commit it at once. */
void *recorder_reserve(size_t bytes, enum urgency urgency);
void recorder_commit(void *record, enum record_type type);
/* Reserve, copy and commit. */
bool recorder_put(enum record_type type, const void *record, size_t bytes, enum urgency urgency);
/* `body` is a message that an event can carry. */
bool recorder_put_event(const void *body);
void recorder_note(const char *text);

void recorder_count_dropped(void);
void recorder_count_unnamed(void);

#define SYNC_BRIEF_MS 1000   /* while other threads may be held up */
#define SYNC_PATIENT_MS 3000 /* a writer that takes longer counts as stuck */

/* Waits until all that this thread has put is in the file, but not past the time-out, and not
 * at all while the writer is known to be stuck. Safe in a signal handler. */
bool recorder_sync(uint64_t timeout_ms);
/* Has the writer look for unseen threads soon. */
void recorder_expect_change(void);
/* The writer calls `ask` when it wants samples of what the Java threads do. It must not wait. */
void recorder_on_samples_due(void (*ask)(void));

/* Creates a thread of the agent's, with all signals blocked. */
bool recorder_create_thread(pthread_t *thread, void *(*routine)(void *));
/* Such a thread calls this first, with its routine's argument, to name and record itself. */
void recorder_announce_thread(const char *name, void *argument);
bool recorder_join_thread(pthread_t thread, unsigned timeout_s);
