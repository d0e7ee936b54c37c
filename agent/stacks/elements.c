#include "stacks/elements.h"

#include "stacks/java_names.h"

#include <string.h>

#define STRING "Ljava/lang/String;"
#define NATIVE_METHOD_LINE (-2)

static struct {
    jfieldID class_name, method, file, line, type;
    jfieldID loader, domain, source, location, protocol, path;
    jmethodID get_domain; /* where the domain is not a field */
} members;

jclass elements_prepare(struct lookup *lookup)
{
    lookup_class(lookup, "java/lang/Class");
    members.loader = lookup_field(lookup, "classLoader", "Ljava/lang/ClassLoader;");
    members.get_domain = lookup_method(IF_PRESENT(lookup), "getProtectionDomain0",
                                       "()Ljava/security/ProtectionDomain;");
    if (!members.get_domain)
        members.domain =
            lookup_field(lookup, "protectionDomain", "Ljava/security/ProtectionDomain;");
    lookup_class(lookup, "java/security/ProtectionDomain");
    members.source = lookup_field(lookup, "codesource", "Ljava/security/CodeSource;");
    lookup_class(lookup, "java/security/CodeSource");
    members.location = lookup_field(lookup, "location", "Ljava/net/URL;");
    lookup_class(lookup, "java/net/URL");
    members.protocol = lookup_field(lookup, "protocol", STRING);
    members.path = lookup_field(lookup, "path", STRING);
    lookup_class(lookup, "java/lang/StackTraceElement");
    members.class_name = lookup_field(lookup, "declaringClass", STRING);
    members.method = lookup_field(lookup, "methodName", STRING);
    members.file = lookup_field(lookup, "fileName", STRING);
    members.line = lookup_field(lookup, "lineNumber", "I");
    members.type = lookup_field(IF_PRESENT(lookup), "declaringClassObject", "Ljava/lang/Class;");
    return lookup->type;
}

static jobject field_of(JNIEnv *env, jobject object, jfieldID field)
{
    return object ? (*env)->GetObjectField(env, object, field) : NULL;
}

static uint32_t source_of(JNIEnv *env, jclass type)
{
    jobject domain = members.domain ? (*env)->GetObjectField(env, type, members.domain)
                                    : (*env)->CallObjectMethod(env, type, members.get_domain);
    if ((*env)->ExceptionCheck(env))
        return 0;
    jobject url = field_of(env, field_of(env, domain, members.source), members.location);
    char text[JAVA_NAME_BYTES];
    if (!url || !strcmp(java_field_text(env, url, members.protocol, text), "jrt"))
        return 0;
    /* The path of a jar on a server is a whole URL, which may hold a password. */
    java_field_text(env, url, members.path, text);
    return strstr(text, "://") && strchr(text, '@') ? 0 : intern_text(text);
}

static void fill_in(JNIEnv *env, jobject element, jclass type, struct java_frame *frame)
{
    char text[JAVA_NAME_BYTES];
    frame->method = intern_text(java_field_text(env, element, members.method, text));
    frame->file = intern_text(java_field_text(env, element, members.file, text));
    jint line = (*env)->GetIntField(env, element, members.line);
    frame->line = line == NATIVE_METHOD_LINE ? -1 : line < 0 ? 0 : line;
    if (!type && members.type)
        type = (*env)->GetObjectField(env, element, members.type);
    jobject loader = field_of(env, type, members.loader);
    if (loader) {
        frame->loader = jvm_identity_hash(loader);
        frame->source = source_of(env, type);
    }
}

void elements_add(JNIEnv *env, jobject element, jclass type, struct frame_list *list)
{
    if ((*env)->PushLocalFrame(env, 16) != JNI_OK)
        return;
    char class_name[JAVA_NAME_BYTES];
    struct java_frame *frame =
        frame_list_add(list, java_field_text(env, element, members.class_name, class_name));
    if (frame)
        fill_in(env, element, type, frame);
    (*env)->PopLocalFrame(env, NULL);
}
