/* The hooks on libc, one file each. They run on any thread, and leave errno as libc did. */
#pragma once

#include "probes/common/thread_state.h"
#include "probes/native/got.h"

extern struct hook pthread_create_hook;
extern struct hook pthread_join_hook, pthread_detach_hook, pthread_tryjoin_hook,
    pthread_timedjoin_hook;
extern struct hook dlsym_hook, exit_hook;
/* Their `only_in` is to be set: to libjvm for the first two, and to libunwind for the last. */
extern struct hook abort_hook, fatal_exit_hook, no_pipe_hook;
