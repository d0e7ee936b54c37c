#include "record/file/spares.h"

#include "core/base/arena.h"

#include <fcntl.h>
#include <unistd.h>

void spares_take(struct spares *spares)
{
    while (spares->count < (int)COUNT_OF(spares->fds)) {
        int fd = open("/", O_PATH | O_CLOEXEC);
        if (fd < 0)
            return;
        spares->fds[spares->count++] = fd;
    }
}

void spares_release(struct spares *spares)
{
    while (spares->count) {
        int fd = spares->fds[--spares->count];
        int flags = fcntl(fd, F_GETFL);
        if (flags >= 0 && flags & O_PATH) /* or the program closed it, and the number is its own */
            close(fd);
    }
}
