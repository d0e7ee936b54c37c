/* The gate on real builds of tests/builds/shop: three modules, for JUnit 4, JUnit 5 and TestNG,
 * that are built side by side, each with two forks and parallel methods. */
#include "jvm/gate/gate.h"

#define GATE ARGS("--fail-on", "leftovers", "--json", "--output", "report.json")

#define FORGETFUL                                                                                  \
    "Junit4OrderTest.refunds Junit4StockTest.setUp Junit5OrderTest.refunds "                       \
    "Junit5StockTest.setUp TestngOrderTest.refunds TestngStockTest.setUp"

/* The tests in `forgetful` each forget one pool. */
static args_t build(const char *tool, const char *forgetful, args_t arguments)
{
    jdk_home(17);
    if (!strcmp(tool, "maven"))
        require_program("mvn");
    else
        require(file_exists(cache_path("gradle/bin/gradle")), "Gradle");
    return JOIN(ARGS("env", format("SHOP_FORGETS=%s", forgetful),
                     source_path("tests/builds/build.sh"), cache_path("."), tool),
                arguments);
}

/* Those tests are named and no other, at the one line that builds the pools. */
static void assert_blamed(const struct process *tool, const char *forgetful)
{
    assert_status(tool, 3);
    json_t *findings = json_at(gate_result_in_file(), "findings");
    cr_assert_eq(json_array_size(findings), 1, "%s", json_show(findings));
    assert_contains(json_text_at(findings, "0.label"), "com.shop.Mailer.<init>(Mailer.java:");
    json_t *tests = json_at(findings, "0.tests");
    const char *named = "";
    for (size_t i = 0; i < json_array_size(tests); i++)
        named = format("%s%s%s", named, i ? " " : "",
                       json_text_at(json_array_get(tests, i), "test") + strlen("com.shop."));
    cr_assert_str_eq(named, forgetful);
    cr_assert_eq(json_int_at(findings, "0.pools"), (long long)json_array_size(tests));
}

static void assert_unchecked(const struct process *tool)
{
    assert_status(tool, 1);
    assert_contains(tool->err, "No test JVM was traced");
}

Test(builds, maven_passes_clean_and_names_each_test_that_forgets_a_pool)
{
    args_t all = ARGS("--threads", "3", "test");
    assert_status(gated(GATE, build("maven", "", all)), 0);
    cr_assert_eq(json_int_at(gate_result_in_file(), "test_jvms"), 6);

    args_t options = JOIN(GATE, ARGS("--junit", "threads.xml"));
    assert_blamed(
        gated(options, build("maven", FORGETFUL, ARGS("--threads", "3", "surefire:test"))),
        FORGETFUL);
    assert_valid_junit("threads.xml");
    cr_assert_str_eq(xml_text("threads.xml",
                              "count(//testcase[@classname = 'com.shop.Junit5StockTest']"
                              "[starts-with(@name, 'setUp ')]/failure)"),
                     "1");

    assert_unchecked(gated(GATE, build("maven", "", ARGS("validate"))));
}

Test(builds, in_mavens_own_jvm_old_leaks_can_be_excused_and_a_new_one_fails)
{
    args_t unforked = ARGS("--projects", "junit4", "-DforkCount=0", "test");
    const char *old = "Junit4OrderTest.confirms";
    const struct process *tool =
        gated(ARGS("--write-allow", "allowed"), build("maven", old, unforked));
    assert_status(tool, 0);
    assert_contains(tool->out, "Test     com.shop.Junit4OrderTest.confirms\n");
    assert_lacks(tool->out, "Nothing is wrong");

    run_ok(
        ARGS("sh", "-c", "sed -i '1a // a line more' shop/main/com/shop/* shop/*/test/com/shop/*"));
    assert_blamed(gated(JOIN(GATE, ARGS("--allow-file", "allowed")),
                        build("maven", format("%s Junit4StockTest.setUp", old), unforked)),
                  "Junit4StockTest.setUp");
}

/* The first run starts a daemon, which the others find running. */
Test(builds, gradle_passes_clean_names_each_test_and_fails_if_none_ran)
{
    assert_status(gated(GATE, build("gradle", "", ARGS("test"))), 0);
    cr_assert_eq(json_int_at(gate_result_in_file(), "test_jvms"), 6);
    assert_unchecked(gated(GATE, build("gradle", "", ARGS("test"))));
    assert_blamed(gated(GATE, build("gradle", FORGETFUL, ARGS("test", "--rerun"))), FORGETFUL);

    /* As under a daemon that does not pass its client's environment on. */
    file_write(scratch_path("untraced.gradle"),
               "allprojects { tasks.withType(Test) { environment.remove('JAVA_TOOL_OPTIONS') } }");
    const struct process *tool =
        gated(NULL, build("gradle", FORGETFUL,
                          ARGS("-I", "../untraced.gradle", ":junit4:test", "--rerun")));
    assert_status(tool, 0);
    assert_contains(tool->out, "No test JVM was traced");
    assert_lacks(tool->out, "Nothing is wrong");
}
