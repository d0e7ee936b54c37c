#include "probes/java/thread_fields.h"

struct thread_fields thread_fields;

void thread_fields_prepare(struct lookup *lookup)
{
    struct thread_fields *fields = &thread_fields;
    fields->type = lookup_class(lookup, "java/lang/Thread");
    fields->name = lookup_field(lookup, "name", "Ljava/lang/String;");
    fields->id = lookup_field(lookup, "tid", "J");
    fields->java_thread = lookup_field(lookup, "eetop", "J");
    fields->holder = lookup_field(IF_PRESENT(lookup), "holder", "Ljava/lang/Thread$FieldHolder;");
    if (fields->holder)
        lookup_class(lookup, "java/lang/Thread$FieldHolder");
    fields->group = lookup_field(lookup, "group", "Ljava/lang/ThreadGroup;");
    fields->daemon = lookup_field(lookup, "daemon", "Z");
    fields->priority = lookup_field(lookup, "priority", "I");
    fields->task = lookup_field(lookup, fields->holder ? "task" : "target", "Ljava/lang/Runnable;");
    fields->stack_size = lookup_field(lookup, "stackSize", "J");
    lookup_class(lookup, "java/lang/ThreadGroup");
    fields->group_name = lookup_field(lookup, "name", "Ljava/lang/String;");
}

jobject thread_holder(JNIEnv *env, jthread thread)
{
    return thread_fields.holder ? (*env)->GetObjectField(env, thread, thread_fields.holder)
                                : thread;
}
