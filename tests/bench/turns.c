/* Measures commands side by side. The machine drifts by more than the differences of interest, so
 * they take short turns in random order, and each is compared with the first.
 *
 *   bench_turns batches COUNT SIZE -- COMMAND... -- COMMAND...
 *     Each is a warm Workload. Prints microseconds of CPU per item, for the whole process.
 *   bench_turns runs COUNT -- COMMAND... -- COMMAND...
 *     Runs each to its end. Prints milliseconds of wall time, and then KiB at the peak.
 *
 * A line has the first command's median, then the median of what each other one adds to it. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MAX_COMMANDS 4
#define MAX_SAMPLES 1000
#define TURNS_PER_SAMPLE 10

struct contender {
    char **command;
    pid_t pid;
    FILE *in, *out;
    double samples[2][MAX_SAMPLES];
};

static struct contender contenders[MAX_COMMANDS];
static size_t contender_count;

static _Noreturn void fail(const char *what, const struct contender *contender)
{
    fprintf(stderr, "bench_turns: %s %s\n", contender ? contender->command[0] : "", what);
    exit(1);
}

static double seconds_on(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double cpu_seconds(const struct contender *contender)
{
    clockid_t clock;
    if (clock_getcpuclockid(contender->pid, &clock) != 0)
        fail("is gone", contender);
    return seconds_on(clock);
}

static void shuffle(size_t order[MAX_COMMANDS])
{
    for (size_t i = 0; i < contender_count; i++) {
        size_t other = (size_t)random() % (i + 1);
        order[i] = other == i ? i : order[other];
        order[other] = i;
    }
}

static void spawn(struct contender *contender, int in, int out)
{
    contender->pid = fork();
    if (contender->pid == 0) {
        dup2(in, STDIN_FILENO);
        dup2(out, STDOUT_FILENO);
        execvp(contender->command[0], contender->command);
        fail("cannot be run", contender);
    }
}

static struct rusage finish(const struct contender *contender)
{
    int status = 1;
    struct rusage usage;
    if (wait4(contender->pid, &status, 0, &usage) < 0 || status)
        fail("failed", contender);
    return usage;
}

static void await_answer(const struct contender *contender)
{
    char line[256];
    do {
        if (!fgets(line, sizeof line, contender->out))
            fail("ended early", contender);
    } while (*line != '=');
}

static void start_workload(struct contender *contender)
{
    int in[2];
    int out[2];
    if (pipe2(in, O_CLOEXEC) != 0 || pipe2(out, O_CLOEXEC) != 0)
        fail("gets no pipe", contender);
    spawn(contender, in[0], out[1]);
    close(in[0]);
    close(out[1]);
    contender->in = fdopen(in[1], "w");
    contender->out = fdopen(out[0], "r");
    await_answer(contender);
}

static void measure_batches(size_t count, long size)
{
    for (size_t i = 0; i < contender_count; i++)
        start_workload(&contenders[i]);
    for (size_t sample = 0; sample < count; sample++) {
        for (size_t i = 0; i < contender_count; i++)
            contenders[i].samples[0][sample] = cpu_seconds(&contenders[i]);
        for (int turn = 0; turn < TURNS_PER_SAMPLE; turn++) {
            size_t order[MAX_COMMANDS];
            shuffle(order);
            for (size_t i = 0; i < contender_count; i++) {
                fprintf(contenders[order[i]].in, "%ld\n", size);
                fflush(contenders[order[i]].in);
                await_answer(&contenders[order[i]]);
            }
        }
        for (size_t i = 0; i < contender_count; i++) {
            double *value = &contenders[i].samples[0][sample];
            *value = (cpu_seconds(&contenders[i]) - *value) * 1e6 / TURNS_PER_SAMPLE / (double)size;
        }
    }
    for (size_t i = 0; i < contender_count; i++) {
        fclose(contenders[i].in);
        finish(&contenders[i]);
    }
}

static void measure_runs(size_t count)
{
    int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (size_t sample = 0; sample < count; sample++) {
        size_t order[MAX_COMMANDS];
        shuffle(order);
        for (size_t i = 0; i < contender_count; i++) {
            struct contender *contender = &contenders[order[i]];
            double began = seconds_on(CLOCK_MONOTONIC);
            spawn(contender, nowhere, nowhere);
            contender->samples[1][sample] = (double)finish(contender).ru_maxrss;
            contender->samples[0][sample] = (seconds_on(CLOCK_MONOTONIC) - began) * 1e3;
        }
    }
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void print_medians(size_t measure, size_t count)
{
    for (size_t i = 0; i < contender_count; i++) {
        double values[MAX_SAMPLES];
        for (size_t sample = 0; sample < count; sample++)
            values[sample] = contenders[i].samples[measure][sample] -
                             (i ? contenders[0].samples[measure][sample] : 0);
        qsort(values, count, sizeof *values, ascending);
        printf("%.3f%c", (values[(count - 1) / 2] + values[count / 2]) / 2,
               i + 1 < contender_count ? ' ' : '\n');
    }
}

int main(int argc, char **argv)
{
    for (int i = 3; i + 1 < argc; i++)
        if (!strcmp(argv[i], "--") && contender_count < MAX_COMMANDS) {
            argv[i] = NULL;
            contenders[contender_count++].command = &argv[i + 1];
        }
    size_t count = contender_count ? strtoul(argv[2], NULL, 10) : 0;
    if (!count || count > MAX_SAMPLES)
        fail("needs a mode, a count and commands; see turns.c", NULL);
    srandom((unsigned)getpid());
    if (!strcmp(argv[1], "batches") && argv[3]) {
        measure_batches(count, strtol(argv[3], NULL, 10));
        print_medians(0, count);
    } else {
        measure_runs(count);
        print_medians(0, count);
        print_medians(1, count);
    }
    return 0;
}
