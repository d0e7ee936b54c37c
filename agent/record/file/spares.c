#include "record/file/spares.h"

#include "core/base/arena.h"

#include <sys/eventfd.h>

void spares_take(struct spares *spares)
{
    for (size_t i = 0; i < COUNT_OF(spares->held); i++)
        if (!spares->held[i].fd)
            held_file_take(&spares->held[i], eventfd(0, EFD_CLOEXEC), &(struct stat){0});
}

void spares_release(struct spares *spares)
{
    for (size_t i = 0; i < COUNT_OF(spares->held); i++)
        held_file_close(&spares->held[i]);
}
