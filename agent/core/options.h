/* The agent's options, and what an attach answers. The tool checks options with the same parser
 * before it hands them to a JVM. */
#pragma once

#include "core/base/text.h"

#include <limits.h>
#include <stdint.h>

#define OPTIONS_DEFAULT_FILE "threadtrace-%p-%t.ttrace"

struct options {
    char file[PATH_MAX];    /* may hold %p and %t; empty if off */
    char metrics[PATH_MAX]; /* likewise */
    char verdict[PATH_MAX]; /* likewise */
    char packages[1024];    /* the user's own package prefixes, separated by ':' */
    uint64_t max_bytes;
    uint32_t depth;
    uint32_t warn_percent; /* 0 if off */
    uint32_t keep;         /* earlier runs */
    uint32_t grace_ms;
    uint32_t task_limit; /* 0 if none was given */
    bool exit_on_failure, json_log;
    bool raw_walk; /* of Java frames */
    bool verify;   /* check each cached Java stack against the JVM's */
};

/* Fills in defaults, then parses `text`, which may be NULL. On false, `error` names the cause. */
bool options_parse(const char *text, struct options *options, struct text *error);

/* Given to a running agent in place of options, this stops it. */
#define OPTIONS_DETACH "detach"

/* What Agent_OnAttach returns. */
enum attach_result {
    ATTACH_DONE = 0,
    ATTACH_BAD_OPTIONS = 101,
    ATTACH_ALREADY_TRACING = 102,
    ATTACH_NOT_TRACING = 103,
    ATTACH_CANNOT_START = 104, /* no memory, thread or JVMTI; the JVM's stderr says which */
    ATTACH_CANNOT_WRITE = 105, /* the trace file could not be created; tracing is off again */
};
