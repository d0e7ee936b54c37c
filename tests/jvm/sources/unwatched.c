#include "unwatched.h"

struct process *unwatched_start(int jdk, args_t prefix, args_t flags)
{
    return java_start((struct java){
        .jdk = jdk,
        .no_agent = true,
        .prefix = prefix,
        .flags = JOIN(SMALL_JVM, ARGS("-XX:+CrashOnOutOfMemoryError", "-XX:ErrorFile=hs_err.log"),
                      flags),
        .main = ARGS("com.shop.Unwatched"),
    });
}

void obey(struct process *jvm, const char *command)
{
    process_send_line(jvm, command);
    process_wait_line(jvm, "done");
}

/* jattach gets from the JVM what jcmd does, and takes no JVM of its own to do it. */
const char *save_jcmd(struct process *jvm, const char *command, const char *name)
{
    const char *pid = format("%d", jvm->pid);
    file_write(scratch_path(name), run_ok(ARGS(require_program("jattach"), pid, "jcmd", command)));
    return scratch_path(name);
}

json_t *site_named(json_t *report, const char *pattern)
{
    json_t *site = json_find(json_at(report, "sites"), "name", pattern);
    cr_assert(site, "no %s in %s", pattern, json_show(report));
    return site;
}

const char *conclusion_of(json_t *report)
{
    const char *text = json_text_at(report, "verdict.headline");
    json_t *findings = json_at(report, "verdict.findings");
    for (size_t i = 0; i < json_array_size(findings); i++)
        text = format("%s %s", text, json_text_at(json_array_get(findings, i), "text"));
    return text;
}
