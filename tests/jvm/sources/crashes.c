/* `report` on the logs and hs_err files of real JVMs that have no agent. */
#include "unwatched.h"

#define SECRET "hunter2"

static args_t with_secrets(args_t prefix)
{
    return JOIN(prefix,
                ARGS("prlimit", "--core=0", "env", format("JAVA_TOOL_OPTIONS=-Dtoken=%s", SECRET)));
}

static const char *saved_log(const struct process *jvm)
{
    file_write(scratch_path("service.log"), jvm->out);
    return scratch_path("service.log");
}

static json_t *crash(struct process *jvm)
{
    process_send_line(jvm, "fill-heap");
    process_finish(jvm);
    assert_contains(file_read(scratch_path("hs_err.log"), NULL), SECRET);
    assert_lacks(tool_text(ARGS("export", "--format=html", "hs_err.log")), SECRET);
    json_t *report = report_of("hs_err.log");
    assert_lacks(json_show(report), SECRET);
    cr_assert_str_eq(json_text_at(report, "source"), "hs-err");
    return report;
}

static bool lists(json_t *report, const char *list, const char *limit)
{
    return strstr(json_show(json_at(report, format("verdict.%s", list))), format("\"%s\"", limit));
}

TestOnEachJdk(crashes, a_log_gives_candidates_and_the_hs_err_file_names_the_limit)
{
    struct process *jvm =
        unwatched_start(jdk, with_secrets(as_user_with_nproc(own_user(), 70)), NULL);
    obey(jvm, "leak 100");
    json_t *report = assert_limit(report_of(saved_log(jvm)), "unknown");
    cr_assert_str_eq(json_text_at(report, "source"), "log");
    cr_assert_eq(json_int_at(report, "failures"), 1);
    cr_assert(lists(report, "candidates", "rlimit-nproc") &&
              lists(report, "candidates", "rlimit-as"));
    assert_contains(conclusion_of(report), "Unwatched.export(Unwatched.java:");
    assert_contains(conclusion_of(report), "may be a bystander");
    if (jdk > 8) {
        assert_contains(conclusion_of(report), "(EAGAIN)");
        assert_contains(conclusion_of(report), "a stack of 1");
    }

    assert_full(assert_limit(crash(jvm), "rlimit-nproc"), 70);
    report = tool_json(ARGS("report", "--json", saved_log(jvm), "hs_err.log"));
    assert_full(assert_limit(report, "rlimit-nproc"), 70);
    cr_assert_eq(json_int_at(report, "failures"), 1);
    assert_contains(json_text_at(report, "verdict.culprit"), "export-*");
}

Test(crashes, a_dump_tells_what_the_threads_in_an_hs_err_file_were_doing)
{
    struct process *jvm =
        unwatched_start(0, with_secrets(as_user_with_nproc(own_user(), 90)), NULL);
    obey(jvm, "leak 40");
    save_jcmd(jvm, "Thread.print", "dump.txt");
    obey(jvm, "leak 100");
    crash(jvm);
    json_t *report = tool_json(ARGS("report", "--json", "hs_err.log", "dump.txt"));
    assert_cause(assert_limit(report, "rlimit-nproc"), "leak");
    cr_assert_eq(json_int_at(report, "live"), 89);
    cr_assert_eq(json_int_at(site_named(report, "export-*"), "activity.idle"), 40);
}

Test(crashes, an_hs_err_file_names_the_address_space)
{
    struct process *jvm = unwatched_start(
        0, with_secrets(ARGS("prlimit", "--as=3000000000", "env", "MALLOC_ARENA_MAX=1")),
        ARGS("-Xss64m"));
    obey(jvm, "leak 100");
    crash(jvm);
    json_t *report = tool_json(ARGS("report", "--json", "hs_err.log", saved_log(jvm)));
    cr_assert_eq(json_int_at(assert_limit(report, "rlimit-as"), "verdict.max") >> 10,
                 3000000000 >> 10);
    cr_assert_gt(held_by(report, "thread stacks"), 2000000000);
}

/* Other processes have filled the user's limit, and the file has no word of them. */
Test(crashes, a_limit_whose_use_the_file_lacks_is_never_ruled_out)
{
    uid_t user = own_user();
    start_sleepers(as_user(user), 60);
    struct process *jvm = unwatched_start(0, with_secrets(as_user_with_nproc(user, 90)), NULL);
    obey(jvm, "leak 100");
    json_t *report = assert_limit(crash(jvm), "unknown");
    cr_assert(lists(report, "candidates", "rlimit-nproc"), "%s", json_show(report));
    cr_assert(lists(report, "ruled_out", "max-map-count") &&
              lists(report, "ruled_out", "rlimit-as"));
}

Test(crashes, a_crash_that_is_not_about_threads_is_called_so)
{
    struct process *jvm = unwatched_start(25, with_secrets(NULL), NULL);
    obey(jvm, "hang 70");
    json_t *report = assert_limit(crash(jvm), "none");
    assert_cause(report, "none");
    assert_contains(conclusion_of(report), "nothing to do with threads");
    assert_contains(conclusion_of(report), "Java heap space");
}

Test(crashes, a_log_with_eperm_names_seccomp)
{
    struct process *jvm = unwatched_start(0, with_secrets(ARGS(native_path("refuse_clone3"))),
                                          ARGS("-XX:-UseSerialGC", "-XX:+UseG1GC"));
    assert_cause(assert_limit(report_of(saved_log(process_finish(jvm))), "seccomp"), "environment");
}
