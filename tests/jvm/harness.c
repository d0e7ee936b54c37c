/* The other tests rely on getting the JDK, the user and the cgroup that they ask for. */
#include "support/harness.h"

TestOnEachJdk(harness, runs_the_jdk_asked_for)
{
    struct java echo = {.jdk = jdk, .main = ARGS("Echo"), .no_agent = true};
    cr_assert_str_eq(process_succeed(java_start(echo))->out,
                     format("ready %s%d\n", jdk == 8 ? "1." : "", jdk));
}

Test(harness, confines_a_jvm_to_its_own_user_and_cgroup)
{
    uid_t user = own_user();
    const char *cgroup = own_cgroup(own_cgroup(NULL, 300), 0);
    struct process *jvm = java_start((struct java){
        .main = ARGS("Echo"),
        .no_agent = true,
        .prefix = JOIN(in_cgroup(cgroup), as_user_with_nproc(user, 271)),
    });
    process_send_line(jvm, "hello");
    process_wait_line(jvm, "hello");

    assert_contains(file_read(format("/proc/%d/status", jvm->pid), NULL), format("Uid:\t%u", user));
    assert_contains(file_read(format("/proc/%d/limits", jvm->pid), NULL), " 271 ");
    cr_assert_str_eq(file_read(format("%s/cgroup.procs", cgroup), NULL), format("%d\n", jvm->pid));
}
