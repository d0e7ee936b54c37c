/* Preloaded, it sets this process's wall clock two hours forward while a file named "stepped"
 * exists. */
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock, struct timespec *time)
{
    int result = (int)syscall(SYS_clock_gettime, clock, time);
    if (!result && clock == CLOCK_REALTIME && access("stepped", F_OK) == 0)
        time->tv_sec += 7200;
    return result;
}
