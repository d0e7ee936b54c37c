#include "load/fate.h"

#include "cli/message.h"
#include "core/format/label.h"
#include "core/limits/oom_kills.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define READER_BYTES (1U << 20)

static enum fate compare_counts(const struct label *label, const pb_limits *limits)
{
    struct arena *arena = allocated(arena_create(READER_BYTES));
    struct limits_reader *reader = allocated(limits_open(arena, "", 0));
    limits_read(reader, LIMITS_QUICK);
    struct oom_counts now = oom_counts_read(reader, limits_fullest_memory(limits));
    arena_destroy(arena);
    return oom_counts_judge(&label->oom, &now, false);
}

/* A JVM holds a lock on the segment that it is writing. */
enum fate fate_find(const char *path, const struct model *model)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return FATE_UNKNOWN;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return FATE_UNKNOWN;
    struct label label;
    bool labelled = label_read(fd, &label) && label.run_id == model->process->run_id;
    bool locked = flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close(fd);
    if (!labelled)
        return FATE_UNKNOWN;
    if (locked)
        return FATE_RUNNING;
    if (label.fate == FATE_OOM_KILLED || label.fate == FATE_OTHER_DEATH)
        return label.fate;
    return label.oom.boot_id && model->limits ? compare_counts(&label, model->limits)
                                              : FATE_UNKNOWN;
}
