/* A thread's identity in the trace must be what Java says of it, whether it was read from the heap
 * or through JNI, and however the JVM lays out and moves its objects. */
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

/* Returns how many identities came from the heap. */
static long assert_identities(int jdk, args_t flags)
{
    struct process *jvm = process_succeed(
        java_start((struct java){.jdk = jdk,
                                 .main = ARGS("agent.Medley", format("%d", STARTS / 2)),
                                 .options = "verify",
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
    return verified(report_of(trace_path()), "identities from the heap");
}

static void assert_read_from_the_heap(int jdk, args_t flags)
{
    long count = assert_identities(jdk, flags);
#ifdef __x86_64__
    cr_assert_gt(count, STARTS / 4, "only %ld with %s", count, args_text(flags));
#else
    cr_assert_eq(count, 0);
#endif
}

TestOnEachJdk(identities, are_right_with_g1)
{
    assert_read_from_the_heap(jdk, ARGS("-XX:+UseG1GC", "-XX:+UseStringDeduplication"));
}

TestOnEachJdk(identities, are_right_in_a_heap_with_a_base_and_a_wider_shift)
{
    assert_read_from_the_heap(jdk,
                              ARGS(jdk % 2 ? "-XX:+UseSerialGC" : "-XX:+UseParallelGC",
                                   "-XX:HeapBaseMinAddress=100g", "-XX:ObjectAlignmentInBytes=16"));
}

Test(identities, are_right_without_compact_strings_or_shared_classes)
{
    assert_read_from_the_heap(21, ARGS("-XX:+UseParallelGC", "-XX:-CompactStrings", "-Xshare:off"));
}

Test(identities, come_through_jni_when_objects_move_at_any_time)
{
    cr_assert_eq(assert_identities(17, ARGS("-XX:+UseShenandoahGC")), 0);
    cr_assert_eq(assert_identities(25, ARGS("-XX:+UseZGC", "-Xmn32m")), 0);
}

Test(identities, come_through_jni_when_objects_are_laid_out_otherwise)
{
    cr_assert_eq(assert_identities(21, ARGS("-XX:-UseCompressedOops")), 0);
    cr_assert_eq(assert_identities(25, ARGS("-XX:+UseCompactObjectHeaders")), 0);
}
