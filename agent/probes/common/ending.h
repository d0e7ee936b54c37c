/* Records how the process ends, and sees that into the file. Any thread may call. */
#pragma once

#include "record/recorder.h"

/* Has exit() call ending_record. */
void ending_watch_exit(void);
/* On musl, what exit() is about to be given. */
void ending_note_status(int status);
void ending_note_vm_death(void);
/* Waits for the writer, for a bounded time. Safe in a signal handler. */
void ending_record(Threadtrace__Exit__How how, int status);
