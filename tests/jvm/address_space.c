/* The tool works under any `ulimit -v` at which a JVM does. */
#include "agent/puppet.h"

static struct process *run_in_256_mib(args_t arguments)
{
    struct process *tool = run(JOIN(ARGS("prlimit", "--as=268435456", tool_path()), arguments));
    cr_assert_eq(tool->status, 0, "%s", process_describe(tool));
    return tool;
}

Test(address_space, each_verb_works_in_256_mib)
{
    struct process *puppet = puppet_start((struct java){.options = "file=app.ttrace"});
    puppet_do(puppet, "park witness 200");
    const char *pid = format("%d", puppet->pid);
    assert_contains(run_in_256_mib(ARGS("inspect", pid))->out, "witness");
    run_in_256_mib(ARGS("detach", pid));
    run_in_256_mib(ARGS("attach", pid, "file=attached.ttrace"));
    process_succeed(puppet);

    const args_t readers[] = {ARGS("report"),
                              ARGS("threads"),
                              ARGS("dump"),
                              ARGS("export", "--format=html"),
                              ARGS("export", "--format=chrome"),
                              ARGS("export", "--format=folded")};
    for (size_t i = 0; i < sizeof readers / sizeof *readers; i++) {
        const struct process *tool = run_in_256_mib(JOIN(readers[i], ARGS("app.ttrace")));
        assert_contains(tool->out, "witness");
        cr_assert_str_empty(tool->err);
    }
    run_in_256_mib(ARGS("report", scratch_folder()));
}
