/* Drives Unwatched.java, a service that has no agent. */
#pragma once

#include "jvm/limits/verdict.h"

struct process *unwatched_start(int jdk, args_t prefix, args_t flags);
/* Returns once it has done so, and its threads have settled. */
void obey(struct process *jvm, const char *command);
/* Runs a diagnostic command, saves what that prints, and returns the file. */
const char *save_jcmd(struct process *jvm, const char *command, const char *name);

json_t *site_named(json_t *report, const char *pattern);
/* The headline and the findings, on one line. */
const char *conclusion_of(json_t *report);
