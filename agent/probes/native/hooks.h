/* The hooks on libc, one file each. They run on any thread, and leave errno as libc did. */
#pragma once

#include "probes/native/got.h"
#include "probes/slot.h"

extern struct hook pthread_create_hook;
extern struct hook pthread_join_hook, pthread_detach_hook, pthread_tryjoin_hook,
    pthread_timedjoin_hook;
extern struct hook dlsym_hook;
extern struct hook abort_hook, fatal_exit_hook;
