#include "cli/output.h"

#include "cli/message.h"
#include "core/format/label.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DRAFT_NAME ".threadtrace-XXXXXX"

static char destination[PATH_MAX];
/* Beside the destination, and empty unless it exists. A signal handler reads it. */
static char draft[PATH_MAX + sizeof DRAFT_NAME];

static void remove_draft(void)
{
    if (*draft)
        unlink(draft);
}

static void die_of(int signal_number)
{
    remove_draft();
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static void remove_draft_at_the_end(void)
{
    atexit(remove_draft);
    for (const int *number = (const int[]){SIGHUP, SIGINT, SIGTERM, SIGPIPE, 0}; *number; number++)
        if (signal(*number, die_of) == SIG_IGN)
            signal(*number, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* so that `ulimit -f` is an error like a full disk */
}

static bool refuse(const char *path, const char *cause)
{
    complain("cannot write %s: %s", path, cause);
    return false;
}

static bool become_stdout(int fd, const char *path)
{
    if (fd < 0 || dup2(fd, STDOUT_FILENO) < 0)
        return refuse(path, strerror(errno));
    if (fd != STDOUT_FILENO)
        close(fd);
    return true;
}

static bool begin_draft(mode_t mode)
{
    const char *slash = strrchr(destination, '/');
    snprintf(draft, sizeof draft, "%.*s" DRAFT_NAME, slash ? (int)(slash + 1 - destination) : 0,
             destination);
    int fd = mkstemp(draft);
    if (fd >= 0) {
        remove_draft_at_the_end();
        fchmod(fd, mode);
    }
    return become_stdout(fd, destination);
}

static bool begin_new(const char *path)
{
    mode_t mask = umask(0);
    umask(mask);
    snprintf(destination, sizeof destination, "%s", path);
    return begin_draft(0666 & ~mask);
}

static bool is_same_file(const struct stat *one, const struct stat *other)
{
    return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

bool output_is(const char *path, const char *other)
{
    struct stat file;
    struct stat status;
    return !strcmp(path, other) ||
           (stat(path, &file) == 0 && stat(other, &status) == 0 && is_same_file(&file, &status));
}

bool output_spares(const char *path, const char *input)
{
    return !strcmp(path, "-") || !output_is(path, strcmp(input, "-") ? input : "/dev/stdin") ||
           refuse(path, "it is the trace being read");
}

void output_make_folders(const char *path)
{
    char folder[PATH_MAX];
    for (const char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        mkdir(folder, 0777);
    }
}

static bool begin_replacement(const char *path, mode_t mode)
{
    int fd = realpath(path, destination) ? open(destination, O_RDWR | O_CLOEXEC) : -1;
    if (fd < 0)
        return refuse(path, strerror(errno));
    struct label label;
    bool is_trace = label_read(fd, &label);
    close(fd);
    return is_trace ? refuse(path, "it is a trace") : begin_draft(mode);
}

bool output_begin(const char *path, const char *input)
{
    if (!path || !strcmp(path, "-"))
        return true;
    struct stat file;
    if (lstat(path, &file) != 0)
        return errno == ENOENT && *path ? begin_new(path) : refuse(path, strerror(errno));
    if (S_ISLNK(file.st_mode) && file.st_uid != geteuid() && file.st_uid != 0)
        return refuse(path, "it is another user's symbolic link");
    if (stat(path, &file) != 0)
        return refuse(path, "it is a broken symbolic link");
    if (input && !output_spares(path, input))
        return false;
    struct stat out;
    if (fstat(STDOUT_FILENO, &out) == 0 && is_same_file(&file, &out))
        return true;
    if (S_ISREG(file.st_mode))
        return begin_replacement(path, file.st_mode & 0777);
    return become_stdout(open(path, O_WRONLY), path);
}

bool output_commit(void)
{
    if (!*draft)
        return true;
    if (fflush(stdout) != 0 || ferror(stdout) || fsync(STDOUT_FILENO) != 0 ||
        rename(draft, destination) != 0) {
        int error = errno;
        clearerr(stdout); /* or it would be reported twice */
        return refuse(destination, strerror(error));
    }
    *draft = '\0';
    return true;
}
