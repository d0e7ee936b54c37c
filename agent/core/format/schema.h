/* Short names for the messages of proto/threadtrace.proto, and the format's limits. */
#pragma once

#include <threadtrace.pb-c.h>

#define FORMAT_MAGIC "threadtrace"
#define FORMAT_VERSION 2

/* The most that one zstd frame holds once decompressed. */
#define FRAME_MAX_BYTES (256U << 10)

/* Ids are below these. */
#define MAX_TEXTS 65536U
#define MAX_FRAMES 65536U
#define MAX_STACKS 16384U
#define MAX_ROLES 4096U
#define MAX_ORIGINS 16384U

#define MAX_DEPTH 1024U      /* frames in a stack */
#define MAX_NAME_BYTES 4096U /* a thread's name or a text, with its terminator */

typedef Threadtrace__Trace pb_trace;
typedef Threadtrace__Event pb_event;
typedef Threadtrace__Process pb_process;
typedef Threadtrace__ClockStep pb_clock_step;
typedef Threadtrace__Flag pb_flag;
typedef Threadtrace__Text pb_text;
typedef Threadtrace__Frame pb_frame;
typedef Threadtrace__Stack pb_stack;
typedef Threadtrace__Role pb_role;
typedef Threadtrace__Origin pb_origin;
typedef Threadtrace__Sweep pb_sweep;
typedef Threadtrace__Totals pb_totals;
typedef Threadtrace__Steps pb_steps;
typedef Threadtrace__StackUse pb_stack_use;
typedef Threadtrace__Failure pb_failure;
typedef Threadtrace__Limits pb_limits;
typedef Threadtrace__Budget pb_budget;
typedef Threadtrace__Holder pb_holder;
typedef Threadtrace__Refused pb_refused;
typedef Threadtrace__Loss pb_loss;
typedef Threadtrace__Note pb_note;
typedef Threadtrace__Exit pb_exit;
typedef Threadtrace__EarlierRun pb_earlier_run;
typedef Threadtrace__Checkpoint pb_checkpoint;
typedef Threadtrace__Thread pb_thread;
typedef Threadtrace__Source pb_source;
typedef Threadtrace__VirtualThreads pb_virtual_threads;
typedef Threadtrace__VirtualThreads__Group pb_virtual_group;

#define PB_INIT(MESSAGE) THREADTRACE__##MESSAGE##__INIT
#define EVENT(BODY) THREADTRACE__EVENT__BODY_##BODY
#define KIND(NAME) THREADTRACE__KIND__##NAME
#define STEP(TYPE) THREADTRACE__STEPS__TYPE__##TYPE
#define EXIT_HOW(HOW) THREADTRACE__EXIT__HOW__##HOW
#define RUN_END(HOW) THREADTRACE__EARLIER_RUN__END__##HOW
#define BUDGET(TYPE) THREADTRACE__BUDGET__TYPE__##TYPE
#define HOLDER(TYPE) THREADTRACE__HOLDER__TYPE__##TYPE
#define MANAGER(NAME) THREADTRACE__LIMITS__MANAGER__##NAME
#define REFUSED(WHEN) THREADTRACE__REFUSED__##WHEN
#define SOURCE(TYPE) THREADTRACE__SOURCE__TYPE__##TYPE
#define CRASH(TYPE) THREADTRACE__SOURCE__CRASH__##TYPE

#define ERROR_NOT_RECORDED (-1) /* in Failure.error */

/* Wraps a message, such as a pb_frame, in the event that carries it. */
pb_event event_of(const void *body, uint64_t time_us);

/* "java", "gc" and so on; "unknown" for a value from a later format. */
const char *kind_name(uint32_t kind);
/* The value of a JVM flag, or 0. */
uint64_t process_flag(const pb_process *process, const char *name);
/* What the wall clock showed at a time in the trace, in microseconds since 1970. */
uint64_t process_unix_us(const pb_process *process, uint64_t time_us);
