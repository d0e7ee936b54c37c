/* The writer's work, a turn at a time: empty the ring, gather evidence when it is due, write.
 * One thread at a time takes turns. */
#pragma once

#include "core/options.h"
#include "record/records.h"
#include "record/ring.h"

#include <stdatomic.h>

/* What the probes and the writer tell each other outside the ring. */
struct writer_signals {
    _Atomic uint64_t dropped, unnamed;
    atomic_bool change_expected; /* to the writer */
    atomic_bool writing;
    _Atomic(void (*)(void)) ask_for_samples;
};

struct writer;

/* Reserves all the memory that it will ever use. NULL if that cannot be had. */
struct writer *writer_create(struct ring *ring, struct writer_signals *signals);
/* Begins a run. Touches no file. */
void writer_open(struct writer *writer, const struct options *options, pb_process *process);
/* False if it stopped at a record that is not committed yet. */
bool writer_turn(struct writer *writer);
/* When it wants a turn even if the ring is empty. */
uint64_t writer_due_ns(const struct writer *writer);
void writer_close(struct writer *writer);
/* In the child of a fork: lets go of the files, and so of their locks. */
void writer_disown(struct writer *writer);
