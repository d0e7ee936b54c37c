/* What `cmake --install` lays out. scripts/test-package.sh tests the packages. */
#include "support/harness.h"

static const char *install(void)
{
    const char *prefix = scratch_path("a prefix");
    run_ok(ARGS("cmake", "--install", build_path("."), "--prefix", prefix));
    return prefix;
}

Test(install, the_tool_finds_its_agent_through_a_link_too)
{
    run_ok(ARGS("ln", "-s", format("%s/bin/threadtrace", install()), "link"));
    run_ok(JOIN(ARGS("./link", "run", "--options", format("file=%s", trace_path()), "--"),
                java_command((struct java){.main = ARGS("Echo"), .no_agent = true})));
    cr_assert(json_find(threads_of(trace_path()), "name", "main"));
}

/* What bash offers for the last of these words. */
static const char *completions(const char *prefix, args_t words)
{
    static const char script[] =
        ". \"$0/share/bash-completion/completions/threadtrace\"\n"
        "COMP_WORDS=(\"$0/bin/threadtrace\" \"$@\") COMP_CWORD=$#\n"
        "_threadtrace \"$COMP_WORDS\" \"${COMP_WORDS[-1]}\" \"${COMP_WORDS[-2]}\"\n"
        "echo -n \"${COMPREPLY[*]}\"";
    return run_ok(JOIN(ARGS("bash", "-c", script, prefix), words));
}

Test(install, bash_completes_verbs_options_formats_and_jvms)
{
    const char *prefix = install();
    cr_assert_str_eq(completions(prefix, ARGS("d")), "diff dump detach");
    cr_assert_str_eq(completions(prefix, ARGS("dump", "--fo")), "--follow");
    cr_assert_str_eq(completions(prefix, ARGS("export", "--format", "pro")), "prometheus");
    cr_assert_str_eq(completions(prefix, ARGS("run", "--fail-on", "le")), "leak leftovers");

    struct process *jvm = java_start((struct java){.main = ARGS("Echo"), .no_agent = true});
    process_wait_line(jvm, "ready");
    const char *pids = format(" %s ", completions(prefix, ARGS("inspect", "")));
    assert_contains(pids, format(" %d ", jvm->pid));
    assert_lacks(pids, " 1 ");
}

Test(install, the_troubleshooting_page_quotes_the_refusal_to_dump_a_cds_archive)
{
    const char *page = file_read(source_path("docs/troubleshooting.md"), NULL);
    for (const int *jdk = (const int[]){17, 21, 25, 0}; *jdk; jdk++) {
        const struct process *jvm = run(java_command((struct java){
            .jdk = *jdk, .main = ARGS("Echo"), .flags = ARGS("-XX:ArchiveClassesAtExit=app.jsa")}));
        cr_assert_neq(jvm->status, 0);
        for (args_t message = ARGS("Error occurred during CDS dumping",
                                   "CDS dumping does not support native JVMTI agent, name: ");
             *message; message++) {
            assert_contains(format("%s%s", jvm->out, jvm->err), *message);
            assert_contains(page, *message);
        }
    }
}
