/* The gate on plain programs: what is a leftover, the levels, the patterns and the files. */
#include "jvm/gate/gate.h"

#define LEFTOVERS "--fail-on", "leftovers"
#define AS_JSON "--json", "--output", "report.json"

static args_t leavings_on(int jdk, args_t words)
{
    return java_command((struct java){
        .jdk = jdk, .main = JOIN(ARGS("com.shop.Leavings"), words), .no_agent = true});
}

#define LEAVINGS(...) leavings_on(0, ARGS(__VA_ARGS__))

TestOnEachJdk(gate, the_programs_threads_are_leftovers_and_the_jdks_are_not)
{
    args_t words = ARGS("jdk", "draining", "pool", "pool", "timer", "thread=watcher", "grandchild",
                        "stuck", "cancelled", "deaf");
    assert_status(gated(ARGS(LEFTOVERS, AS_JSON), leavings_on(jdk, words)), 3);
    json_t *findings = json_at(gate_result_in_file(), "findings");
    cr_assert_eq(json_array_size(findings), 7, "%s", json_show(findings));
    for (args_t method =
             ARGS("pool", "timer", "thread", "grandchild", "stuck", "cancelled", "deaf");
         *method; method++)
        cr_assert(json_find(findings, "site", format("com.shop.Leavings.%s", *method)), "%s: %s",
                  *method, json_show(findings));
    cr_assert(json_int_at(findings, "0.threads") == 2 && json_int_at(findings, "0.pools") == 2);
    assert_contains(json_text_at(findings, "0.label"), "Leavings.pool(Leavings.java:");
    cr_assert_eq(json_int_at(gate_result_in_file(), "ending"), 1);
}

/* The grace is long, as the machine may be busy. The JVM does not wait it out. */
TestOnEachJdk(gate, threads_that_are_just_ending_are_not_leftovers)
{
    assert_status(gated(ARGS(LEFTOVERS, "-o", "grace=60s"), leavings_on(jdk, ARGS("stopped"))), 0);
}

Test(gate, a_netty_group_is_a_leftover_until_it_is_told_to_stop)
{
    require(file_exists("/usr/share/java/netty-transport.jar"), "Debian's libnetty-java");
    const char *jars = class_path();
    for (args_t jar = ARGS("netty-common", "netty-transport", "netty-buffer", "jctools-core"); *jar;
         jar++)
        jars = format("%s:/usr/share/java/%s.jar", jars, *jar);
    args_t java = java_command((struct java){
        .main = ARGS("com.shop.Leavings"), .flags = ARGS("-cp", jars), .no_agent = true});
    assert_status(gated(ARGS(LEFTOVERS), JOIN(java, ARGS("nettyClosed"))), 0);
    assert_status(gated(ARGS(LEFTOVERS), JOIN(java, ARGS("startedNettyGroup"))), 3);
}

Test(gate, each_level_includes_those_before_it)
{
    struct process *full = java_start((struct java){.main = ARGS("Tenant"),
                                                    .options = "file=failure",
                                                    .prefix = as_user_with_nproc(own_user(), 80)});
    process_send_line(full, "fill");
    process_succeed(full);
    struct process *leaking =
        java_start((struct java){.main = ARGS("Tenant"), .options = "file=leak"});
    process_send_line(leaking, "leak 300");
    process_succeed(leaking);
    assert_status(gated(ARGS("-o", "file=leftovers"), LEAVINGS("timer")), 0);
    assert_status(gated(ARGS("-o", "file=clean"), LEAVINGS("jdk")), 0);

    args_t levels = ARGS("failure", "leak", "leftovers");
    args_t traces = JOIN(levels, ARGS("clean"));
    for (size_t trace = 0; traces[trace]; trace++) {
        assert_status(tool_run(ARGS("report", traces[trace])), 0);
        for (size_t level = 0; levels[level]; level++) {
            const struct process *tool =
                tool_run(ARGS("report", "--fail-on", levels[level], traces[trace]));
            assert_status(tool, trace <= level ? 3 : 0);
            assert_contains(tool->out, trace <= level ? "Failed. Found" : "Passed. Found no");
            if (trace <= level)
                assert_lacks(tool->out, "Nothing is wrong");
        }
    }
    assert_status(tool_run(ARGS("report", LEFTOVERS, "--allow", "Tenant.leak", "leak")), 0);
    assert_status(tool_run(ARGS("report", LEFTOVERS, "--allow", "*", "failure")), 3);
    assert_status(tool_run(ARGS("report", LEFTOVERS, "clean", "absent")), 1);
}

Test(gate, the_commands_own_failure_comes_first)
{
    const struct process *tool =
        gated(ARGS(LEFTOVERS), java_command((struct java){.main = ARGS("com.shop.Leavings", "pool"),
                                                          .flags = ARGS("-Dstatus=7"),
                                                          .no_agent = true}));
    assert_status(tool, 7);
    assert_contains(tool->out, "Leavings.pool(");
}

Test(gate, it_fails_if_no_jvm_was_traced_or_traces_may_be_missing)
{
    const struct process *tool =
        gated(ARGS(LEFTOVERS, "--junit", "threads.xml"),
              JOIN(ARGS("env", "-u", "JAVA_TOOL_OPTIONS"), LEAVINGS("pool")));
    assert_status(tool, 1);
    assert_contains(tool->out, "No JVM was traced");
    assert_valid_junit("threads.xml");
    assert_contains(xml_text("threads.xml", "//error/@message"), "No JVM was traced");

    tool = gated(ARGS(LEFTOVERS, "-o", "keep=1"),
                 JOIN(ARGS("sh", "-c", "\"$@\" pool; \"$@\"; \"$@\"", "-"), leavings_on(0, NULL)));
    cr_assert_neq(tool->status, 0, "%s", process_describe(tool));
}

Test(gate, patterns_excuse_by_name_or_frame_and_an_idle_one_is_reported)
{
    assert_status(gated(ARGS("-o", "file=t"), LEAVINGS("pool", "timer", "thread=shop-1")), 0);
    const struct process *tool = tool_run(ARGS("report", LEFTOVERS, "--allow", "cache-*", "--allow",
                                               "shop", "--allow", "com.shop.Gone", "t"));
    assert_status(tool, 3);
    assert_contains(tool->out, "1 leftover thread in");
    assert_contains(tool->out, ":\nsite:com.shop.Leavings.pool\n");
    assert_contains(tool->out, "matched nothing:\ncom.shop.Gone\n");

    file_write(scratch_path("allowed"), "\xef\xbb\xbf"
                                        "java.util.Timer\r\n\r\n# old\r\n \"shop-1\" \r\n"
                                        "\tat com.shop.Leavings.pool(Leavings.java:999)");
    assert_lacks(tool_text(ARGS("report", LEFTOVERS, "--allow-file", "allowed", "t")), "matched");
}

Test(gate, a_file_written_from_one_run_lets_only_new_leaks_fail)
{
    file_write(scratch_path("allowed"), "# ours\nwatcher");
    for (int round = 0; round < 2; round++)
        assert_status(gated(ARGS("--write-allow", "allowed"), LEAVINGS("pool", "timer")), 0);
    cr_assert_str_eq(
        file_read(scratch_path("allowed"), NULL),
        "# ours\nwatcher\nsite:com.shop.Leavings.pool\nsite:com.shop.Leavings.timer\n");
    args_t options = ARGS(LEFTOVERS, "--allow-file", "allowed", AS_JSON);
    assert_status(gated(options, LEAVINGS("timer", "pool", "pool")), 0);
    assert_status(gated(options, LEAVINGS("timer", "pool", "grandchild")), 3);
    cr_assert_eq(json_array_size(json_at(gate_result_in_file(), "findings")), 1);
}

Test(gate, a_hostile_name_stays_text_in_the_xml_and_on_the_terminal)
{
    const struct process *tool =
        gated(ARGS(LEFTOVERS, "--junit", "new/folder/threads.xml"), LEAVINGS("hostile", "pool"));
    assert_status(tool, 3);
    assert_lacks(tool->out, "\033");
    const char *path = "new/folder/threads.xml";
    assert_valid_junit(path);
    cr_assert_str_eq(
        xml_text(path, "concat(count(//x), count(//failure), /*/@failures, /*/@tests)"), "0223");
    assert_contains(xml_text(path, "//failure[contains(., 'Leavings.thread(')]/@message"),
                    "]]></failure><x a=\"'&amp;\\x1b[2J\\n\ufffd\\uffff\u00e9");
}

Test(gate, the_report_goes_apart_and_overwrites_no_input)
{
    const struct process *tool = gated(ARGS(AS_JSON, "-o", "file=t"), LEAVINGS("pool"));
    cr_assert_str_eq(tool->out, "the program's own output\n");
    cr_assert(json_at(json_parse(file_read(scratch_path("report.json"), NULL)), "verdict"));

    run_ok(ARGS("sh", "-c", "gzip -k t; echo pool >allowed; cksum t t.gz allowed >sums"));
    assert_status(tool_run(ARGS("report", "--output", "t.gz", "t.gz")), 1);
    assert_status(tool_run(ARGS("report", "--junit", "t", "t.gz")), 1);
    assert_status(tool_run(ARGS("report", "--allow-file", "allowed", "--junit", "./allowed", "t")),
                  2);
    run_ok(ARGS("sh", "-c", "cksum t t.gz allowed | cmp - sums"));
}

Test(gate, a_mistake_is_named_before_the_command_runs)
{
    file_write_bytes(scratch_path("utf16"), "\xff\xfep\0o\0", 6);
    const args_t mistakes[] = {
        ARGS("--fail-on", "leftov", "failure, leak or leftovers"),
        ARGS("--allow", " ", "is empty"),
        ARGS("--allow-file", "absent", "absent: No such file"),
        ARGS("--allow-file", ".", "Is a directory"),
        ARGS("--allow-file", "utf16", "UTF-8"),
    };
    for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++) {
        const struct process *tool =
            gated(ARGS(mistakes[i][0], mistakes[i][1]), ARGS("touch", "ran"));
        assert_status(tool, 2);
        assert_contains(tool->err, mistakes[i][2]);
    }
    cr_assert_not(file_exists(scratch_path("ran")));
}

Test(run, the_last_line_names_traces_that_a_shell_can_open)
{
    args_t twice = JOIN(ARGS("sh", "-c", "\"$@\"; \"$@\"", "-"), leavings_on(0, NULL));
    const args_t ways[] = {NULL, ARGS("-o", "file=it's %p.ttrace")};
    for (size_t i = 0; i < 2; i++) {
        const char *said = strstr(gated(ways[i], twice)->err, "2 JVMs ran; their traces are");
        cr_assert(said);
        const char *paths = said + strcspn(said, "'/");
        assert_contains(run_ok(ARGS("sh", "-c", format("\"$0\" report %s", paths), tool_path())),
                        "in 2 JVMs");
    }
}
