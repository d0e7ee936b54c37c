/* Limits that bind one test and nothing else on the machine. They require root. The lists are
 * command prefixes that exec what follows, so its pid stays. To combine them, enter the cgroup
 * first: JOIN(in_cgroup(cgroup), as_user(uid), ARGS("prlimit", "--as=...")). */
#pragma once

#include "support/values.h"

#include <sys/types.h>

/* A user that no other process runs as. Each call gives another. */
uid_t own_user(void);
args_t as_user(uid_t uid);
args_t as_user_with_nproc(uid_t uid, unsigned max_tasks);

/* Makes a pids cgroup and returns its folder. `parent` is NULL or an earlier result, and a
 * `max_tasks` of 0 means no limit. */
const char *own_cgroup(const char *parent, unsigned max_tasks);
args_t in_cgroup(const char *cgroup);
