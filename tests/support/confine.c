#include "support/confine.h"

#include "support/check.h"
#include "support/janitor.h"
#include "support/process.h"
#include "support/scratch.h"

#include <stdlib.h>
#include <unistd.h>

#define CGROUP_V1 "/sys/fs/cgroup/pids"
#define CGROUP_V2 "/sys/fs/cgroup"

enum {
    FIRST_UID = 1900000000,
    USERS_PER_TEST = 16
};

/* No two running tests have the same pid, so none share a user. */
uid_t own_user(void)
{
    static uid_t taken;
    require_root();
    cr_assert_lt(taken, USERS_PER_TEST);
    return FIRST_UID + (uid_t)getpid() * USERS_PER_TEST + taken++;
}

args_t as_user(uid_t uid)
{
    return JOIN(
        ARGS("setpriv", format("--reuid=%u", uid), format("--regid=%u", uid), "--clear-groups"));
}

args_t as_user_with_nproc(uid_t uid, unsigned max_tasks)
{
    return JOIN(as_user(uid), ARGS("prlimit", format("--nproc=%u", max_tasks)));
}

const char *own_cgroup(const char *parent, unsigned max_tasks)
{
    require_root();
    bool v1 = file_exists(CGROUP_V1 "/cgroup.procs");
    if (parent && !v1)
        file_write(format("%s/cgroup.subtree_control", parent), "+pids");
    if (!parent)
        parent = v1 ? CGROUP_V1 : CGROUP_V2;
    const char *cgroup = mkdtemp(format("%s/threadtrace-test-XXXXXX", parent));
    require(cgroup, "a writable cgroup tree");
    /* A cgroup is busy until its killed members are gone. */
    janitor_defer(format("for try in $(seq 200); do rmdir %1$s 2>/dev/null && break; "
                         "kill -s KILL $(cat %1$s/cgroup.procs) 2>/dev/null; sleep 0.05; done",
                         cgroup));
    run_ok(ARGS("chmod", "755", cgroup));
    const char *limit = format("%s/pids.max", cgroup);
    require(file_exists(limit), "the pids cgroup controller");
    if (max_tasks)
        file_write(limit, format("%u", max_tasks));
    return cgroup;
}

args_t in_cgroup(const char *cgroup)
{
    return JOIN(ARGS("sh", "-c", "echo $$ >\"$0/cgroup.procs\" && exec \"$@\"", cgroup));
}
