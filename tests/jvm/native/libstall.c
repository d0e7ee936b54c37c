/* Preloaded, it stalls the disk: pwrite waits while a file named "stall" exists, and says so by
 * making one named "stalled". */
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

ssize_t pwrite(int fd, const void *buffer, size_t bytes, off_t offset)
{
    while (access("stall", F_OK) == 0) {
        close(creat("stalled", 0600));
        usleep(10000);
    }
    return syscall(SYS_pwrite64, fd, buffer, bytes, offset);
}
