#include "stacks/java_names.h"

#include "stacks/intern.h"
#include "stacks/jvm.h"

#include <ctype.h>
#include <string.h>

#define REPLACEMENT 0xfffdU
#define ELLIPSIS 0x2026U
#define CHUNK_UNITS 64
#define SPARE_BYTES 8 /* for one more character, an ellipsis and the NUL */

static bool is_high_surrogate(uint32_t unit)
{
    return (unit & 0xfc00) == 0xd800;
}

static bool is_low_surrogate(uint32_t unit)
{
    return (unit & 0xfc00) == 0xdc00;
}

static uint32_t combine_surrogates(uint32_t high, uint32_t low)
{
    return 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff));
}

static size_t encode(uint32_t code, char *utf8)
{
    if (code && code < 0x80) {
        *utf8 = (char)code;
        return 1;
    }
    if (!code || (code >= 0xd800 && code < 0xe000))
        code = REPLACEMENT;
    size_t length = code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    for (size_t i = length - 1; i; i--, code >>= 6)
        utf8[i] = (char)(0x80 | (code & 0x3f));
    utf8[0] = (char)(0xf00U >> length | code);
    return length;
}

struct java_string java_string_in(JNIEnv *env, jobject object, jfieldID field)
{
    jstring string = (*env)->GetObjectField(env, object, field);
    jsize units = string ? (*env)->GetStringLength(env, string) : 0;
    uint64_t bytes = 3 * (uint64_t)units + SPARE_BYTES;
    return (struct java_string){string, units,
                                bytes < MAX_NAME_BYTES ? (uint32_t)bytes : MAX_NAME_BYTES};
}

size_t java_string_utf8(JNIEnv *env, struct java_string string, char *utf8)
{
    jsize total = string.units;
    size_t length = 0;
    jsize done = 0;
    while (done < total && length + SPARE_BYTES <= string.room_bytes) {
        jchar units[CHUNK_UNITS + 1]; /* one more, so that no pair is split */
        jsize count = total - done <= CHUNK_UNITS ? total - done : CHUNK_UNITS + 1;
        (*env)->GetStringRegion(env, string.object, done, count, units);
        jsize i = 0;
        while (i < count && i < CHUNK_UNITS && length + SPARE_BYTES <= string.room_bytes) {
            uint32_t code = units[i++];
            if (is_high_surrogate(code) && i < count && is_low_surrogate(units[i]))
                code = combine_surrogates(code, units[i++]);
            length += encode(code, utf8 + length);
        }
        done += i;
    }
    if (done < total)
        length += encode(ELLIPSIS, utf8 + length);
    utf8[length] = '\0';
    return length;
}

char *java_field_text(JNIEnv *env, jobject object, jfieldID field, char utf8[JAVA_NAME_BYTES])
{
    struct java_string string = java_string_in(env, object, field);
    string.room_bytes = JAVA_NAME_BYTES;
    java_string_utf8(env, string, utf8);
    (*env)->DeleteLocalRef(env, string.object);
    return utf8;
}

/* The UTF-16 unit that three bytes stand for, if it is a surrogate; otherwise 0. */
static uint32_t surrogate_at(const char *bytes)
{
    const uint8_t *at = (const uint8_t *)bytes;
    return at[0] == 0xed && at[1] && at[2] ? 0xd000U | (at[1] & 0x3fU) << 6 | (at[2] & 0x3fU) : 0;
}

uint32_t java_text_id(char *modified_utf8)
{
    char *out = modified_utf8;
    for (const char *at = modified_utf8; *at && out - modified_utf8 + 5 < MAX_NAME_BYTES;) {
        if (is_high_surrogate(surrogate_at(at)) && is_low_surrogate(surrogate_at(at + 3))) {
            out += encode(combine_surrogates(surrogate_at(at), surrogate_at(at + 3)), out);
            at += 6;
        } else {
            *out++ = *at++;
        }
    }
    *out = '\0';
    utf8_repair(modified_utf8);
    return intern_text(modified_utf8);
}

char *java_class_name_tidy(char *name)
{
    static const char lambda[] = "$$Lambda";
    /* "a/B;", "a.B$$Lambda$1/4711", "a/B$$Lambda.0x00007f;" or "a/B+0x00007f" */
    char *at = name;
    for (; *at && *at != ';' && !(strchr("/.+", *at) && isdigit((unsigned char)at[1])); at++)
        if (*at == '/')
            *at = '.';
    *at = '\0';
    char *generated = strstr(name, lambda);
    if (generated)
        generated[strlen(lambda)] = '\0';
    return name;
}

char *java_class_name(jclass type)
{
    char *name = NULL;
    if ((*jvm.jvmti)->GetClassSignature(jvm.jvmti, type, &name, NULL) != JVMTI_ERROR_NONE)
        return NULL;
    return java_class_name_tidy(memmove(name, name + 1, strlen(name))); /* past the "L" */
}
