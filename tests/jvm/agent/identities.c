/* A thread's identity in the trace must be what Java says of it, however the JVM moves objects. */
#include "puppet.h"

#define STARTS 4000

static json_t *by_java_id(json_t *threads)
{
    json_t *index = keep(json_object());
    for (size_t i = 0; i < json_array_size(threads); i++) {
        json_t *thread = json_array_get(threads, i);
        json_object_set(index, json_show(json_at(thread, "java_id")), thread);
    }
    return index;
}

static void assert_identities(int jdk, args_t flags)
{
    struct process *jvm = process_succeed(
        java_start((struct java){.jdk = jdk,
                                 .main = ARGS("agent.Medley", format("%d", STARTS / 2)),
                                 .flags = JOIN(ARGS("-Xmx64m", "-Xmn4m"), flags)}));
    json_t *said = json_parse_lines(jvm->out);
    cr_assert_eq(json_array_size(said), STARTS, "%s", jvm->err);
    json_t *traced = by_java_id(threads_of(trace_path()));
    for (size_t i = 0; i < STARTS; i++) {
        json_t *expected = json_array_get(said, i);
        json_t *thread = json_object_get(traced, json_show(json_at(expected, "java_id")));
        for (void *at = json_object_iter(expected); at; at = json_object_iter_next(expected, at))
            cr_assert(json_equal(json_object_iter_value(at),
                                 json_object_get(thread, json_object_iter_key(at))),
                      "%s differs: %s", json_object_iter_key(at), json_show(expected));
    }
}

TestOnEachJdk(identities, are_right_with_g1)
{
    assert_identities(jdk, ARGS("-XX:+UseG1GC", "-XX:+UseStringDeduplication"));
}

Test(identities, are_right_when_objects_move_at_any_time)
{
    assert_identities(17, ARGS("-XX:+UseShenandoahGC"));
    assert_identities(25, ARGS("-XX:+UseZGC", "-Xmn32m"));
}

Test(identities, are_right_when_objects_are_laid_out_otherwise)
{
    assert_identities(21, ARGS("-XX:-UseCompressedOops", "-XX:-CompactStrings", "-Xshare:off"));
    assert_identities(25, ARGS("-XX:+UseCompactObjectHeaders"));
}
