/* `diff` on the traces of real JVMs. */
#include "jvm/gate/gate.h"

/* Builds and runs a program whose methods each leave so many pools, after `blank_lines`. */
static void trace_build(const char *trace, int blank_lines, int mails, const char *other_method)
{
    const char *pool = "java.util.concurrent.Executors.newFixedThreadPool(1).submit(() -> {});";
    char *padding = format("%*s", blank_lines, "");
    memset(padding, '\n', (size_t)blank_lines);
    file_write(scratch_path("Shop.java"),
               format("%spublic class Shop {\n"
                      "static void mail() { %s }\n"
                      "static void bill() { %s }\n"
                      "static void %s() { %s }\n"
                      "public static void main(String[] arguments) {\n"
                      "for (int i = 0; i < %d; i++) mail();\n"
                      "bill(); %s(); System.exit(0); } }\n",
                      padding, pool, pool, other_method, pool, mails, other_method));
    run_ok(ARGS(jdk_program(8, "javac"), "Shop.java"));
    process_succeed(java_start((struct java){
        .main = ARGS("Shop"), .flags = ARGS("-cp", "."), .options = format("file=%s", trace)}));
}

static void assert_change(json_t *diff, const char *label, const char *change, int before,
                          int after)
{
    json_t *site = json_find(json_at(diff, "sites"), "label", label);
    cr_assert(site, "no %s in %s", label, json_show(diff));
    cr_assert_str_eq(json_text_at(site, "change"), change);
    cr_assert(json_int_at(site, "before") == before && json_int_at(site, "after") == after &&
                  json_int_at(site, "pools_before") == before &&
                  json_int_at(site, "pools_after") == after,
              "%s", json_show(site));
}

Test(diff, it_follows_moved_lines_between_builds_and_adds_up_folders)
{
    run_ok(ARGS("mkdir", "old", "new"));
    trace_build("old/a@b", 0, 2, "audit");
    trace_build("new/a", 1, 9, "export");
    json_t *diff = tool_json(ARGS("diff", "--json", "old/a@b", "new/a"));
    assert_change(diff, "Shop.mail(Shop.java:3)", "changed", 2, 9);
    assert_change(diff, "Shop.bill(Shop.java:4)", "moved", 1, 1);
    assert_change(diff, "Shop.audit(Shop.java:4)", "gone", 1, 0);
    assert_change(diff, "Shop.export(Shop.java:5)", "new", 0, 1);
    assert_contains(tool_text(ARGS("diff", "old", "new")), "was Shop.mail(Shop.java:2)");
    assert_contains(tool_text(ARGS("diff", "new", "new/a")), "No site differs");

    trace_build("new/b", 1, 3, "export");
    assert_change(tool_json(ARGS("diff", "--json", "old", "new")), "Shop.mail(Shop.java:3)",
                  "changed", 2, 12);
    const struct process *tool = tool_run(ARGS("diff", "old", "absent@1s"));
    assert_status(tool, 1);
    assert_contains(tool->err, "absent@1s: No such file");
    assert_status(tool_run(ARGS("diff", "old", "new/a@soon")), 2);
}

Test(diff, it_compares_two_moments_of_one_trace)
{
    struct process *jvm = java_start((struct java){.main = ARGS("Tenant")});
    process_send_line(jvm, "leak 3");
    const char *line = strchr(process_wait_line(jvm, "done "), ' ') + 1;
    wait_until(count_of(tool_run(ARGS("threads", trace_path()))->out, "pool-") == 3);
    const char *then = format("%s@%.26sZ", trace_path(), run_ok(ARGS("date", "-u", "+%FT%T.%N")));
    process_send_line(jvm, "leak 4");
    process_succeed(jvm);
    assert_change(tool_json(ARGS("diff", "--json", then, trace_path())),
                  format("Tenant.leak(Tenant.java:%s)", line), "changed", 3, 7);
}

/* The one site whose threads have the JDK's default name for a pool's. */
static json_t *pool_site(json_t *diff)
{
    cr_assert_eq(json_count(json_at(diff, "sites"), "name", "pool-*-thread-*"), 1, "%s",
                 json_show(diff));
    return json_find(json_at(diff, "sites"), "name", "pool-*-thread-*");
}

Test(diff, it_compares_thread_dumps_with_each_other_and_with_a_trace)
{
    struct process *jvm = java_start((struct java){.main = ARGS("Tenant")});
    args_t dump = ARGS(require_program("jattach"), format("%d", jvm->pid), "threaddump");
    for (args_t name = ARGS("first", "second"); *name; name++) {
        process_send_line(jvm, "leak 3");
        process_wait_line(jvm, "done ");
        file_write(scratch_path(*name), run_ok(dump));
    }
    process_send_line(jvm, "leak 3");
    process_succeed(jvm);

    json_t *site = pool_site(tool_json(ARGS("diff", "--json", "first", "second")));
    cr_assert(json_int_at(site, "before") == 3 && json_int_at(site, "after") == 6);
    site = pool_site(tool_json(ARGS("diff", "--json", "first", trace_path())));
    cr_assert(json_int_at(site, "before") == 3 && json_int_at(site, "after") == 9);
    assert_contains(json_text_at(site, "label"), "Tenant.leak(");

    const struct process *tool = tool_run(ARGS("report", "--fail-on", "leftovers", "first"));
    assert_status(tool, 1);
    assert_contains(tool->out, "cannot show leftovers");
}
