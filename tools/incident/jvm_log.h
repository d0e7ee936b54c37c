/* Finds the starts that failed in a JVM's log: HotSpot's warnings, and the errors with their
 * stacks. A line may have anything before and after what is looked for. */
#pragma once

#include "incident/snapshot.h"

#define LOG_WARNING "pthread_create failed ("
#define LOG_ERROR "OutOfMemoryError: unable to create"
#define MAX_REFUSALS 16
/* Uptimes in one run may be out of order by this much: JDK 8 prints whole seconds. */
#define UPTIME_SLACK_US 1000000U

/* The failed starts of one run. Past MAX_REFUSALS different ones, they count as the last. */
struct refusals {
    struct refusal all[MAX_REFUSALS];
    size_t count;
    uint64_t last_uptime_us;
};

/* Zeroed but for the table, it is ready. */
struct jvm_log {
    struct stack_table *table;
    struct refusals refusals;
    struct refusal warning; /* the latest */
    uint64_t warnings;      /* for Java threads, that no error has accounted for */
    uint64_t bare_errors;   /* that came with no stack of Thread.start */
    bool has_stacks;
    unsigned patience; /* lines for which an error's stack is still expected */
    struct stack_builder builder;
};

/* The JVM's uptime if the line is a warning that has one, else 0. */
uint64_t jvm_log_uptime_us(const char *line);
/* False if the line says nothing of a failed start. */
bool jvm_log_line(struct jvm_log *log, const char *line);
/* Hands over what it has found, and is ready again. */
struct refusals jvm_log_take(struct jvm_log *log);

void refusals_add(struct refusals *refusals, struct refusal refusal);
