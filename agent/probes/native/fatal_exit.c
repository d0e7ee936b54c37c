/* The JVM's last act after a crash or a fatal error, such as a guard page that it cannot make.
 * These may run in a signal handler. */
#include "probes/common/ending.h"
#include "probes/native/hooks.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static void on_abort(void)
{
    ending_record(EXIT_HOW(FATAL), 128 + SIGABRT);
    abort();
}

static void on_immediate_exit(int status)
{
    ending_record(EXIT_HOW(FATAL), status);
    _exit(status);
}

struct hook abort_hook = {.symbol = "abort", .variants = {on_abort}, .next = {abort}};
struct hook fatal_exit_hook = {.symbol = "_exit", .variants = {on_immediate_exit}, .next = {_exit}};
