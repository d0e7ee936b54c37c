#include "probes/java/executor_patch.h"

#include <string.h>

#define CONSTANT_COUNT_AT 8
#define NEW_CONSTANTS 6
/* The three names, each with its tag and length. */
#define NAMES                                                                                      \
    "\1\0\x24" EXECUTOR_HOOK_CLASS "\1\0\5" EXECUTOR_HOOK_METHOD "\1\0"                            \
    "\x15" EXECUTOR_HOOK_SIGNATURE
#define REFERENCES_BYTES 13
#define CALL_BYTES 4

/* Offsets in a method whose first attribute is its code. */
#define NAME_AT 2
#define ATTRIBUTE_NAME_AT 8
#define ATTRIBUTE_LENGTH_AT 10
#define CODE_LENGTH_AT 18
#define RETURN_AT 26

enum {
    UTF8 = 1,
    LONG = 5,
    DOUBLE = 6,
    CLASS = 7,
    METHOD = 10,
    NAME_AND_TYPE = 12
};
enum {
    ALOAD_0 = 0x2a,
    RETURN = 0xb1,
    INVOKESPECIAL = 0xb7,
    INVOKESTATIC = 0xb8
};

const size_t executor_patch_bytes = sizeof NAMES - 1 + REFERENCES_BYTES + CALL_BYTES;

static unsigned get_u2(const uint8_t *at)
{
    return (unsigned)at[0] << 8 | at[1];
}

static uint8_t *put_u2(uint8_t *at, unsigned value)
{
    at[0] = (uint8_t)(value >> 8);
    at[1] = (uint8_t)value;
    return at + 2;
}

static uint8_t *put_tagged(uint8_t *at, uint8_t tag, unsigned index)
{
    *at = tag;
    return put_u2(at + 1, index);
}

/* The offset of a constant, or of what follows them if `wanted` is their count. 0 on an error. */
static size_t constant_at(const uint8_t *file, size_t bytes, unsigned wanted)
{
    static const uint8_t sizes[] = {0, 3, 0, 5, 5, 9, 9, 3, 3, 5, 5, 5, 5, 0, 0, 4, 3, 5, 5, 3, 3};
    size_t at = CONSTANT_COUNT_AT + 2;
    for (unsigned index = 1; index < wanted; index++) {
        uint8_t tag = at + 3 <= bytes && file[at] < sizeof sizes ? file[at] : 0;
        if (!sizes[tag])
            return 0;
        at += sizes[tag] + (tag == UTF8 ? get_u2(file + at + 1) : 0);
        index += tag == LONG || tag == DOUBLE;
    }
    return at < bytes ? at : 0;
}

/* A text can be among the constants more than once, so it is not enough to know one index. */
static bool refers_to(const uint8_t *file, size_t bytes, const uint8_t *index, const char *text)
{
    size_t at = constant_at(file, bytes, get_u2(index));
    size_t length = strlen(text);
    return at && at + 3 + length <= bytes && file[at] == UTF8 && get_u2(file + at + 1) == length &&
           !memcmp(file + at + 3, text, length);
}

static bool is_plain_constructor(const uint8_t *file, size_t bytes, const uint8_t *method)
{
    static const uint8_t code[] = {0, 0, 0, 5, ALOAD_0, INVOKESPECIAL};
    return !memcmp(method + CODE_LENGTH_AT, code, sizeof code) && method[RETURN_AT] == RETURN &&
           get_u2(method + ATTRIBUTE_LENGTH_AT + 2) < UINT16_MAX - CALL_BYTES &&
           refers_to(file, bytes, method + NAME_AT, "<init>") &&
           refers_to(file, bytes, method + ATTRIBUTE_NAME_AT, "Code");
}

static uint8_t *put_constants(uint8_t *out, unsigned first)
{
    out = mempcpy(out, NAMES, sizeof NAMES - 1);
    out = put_tagged(out, CLASS, first);
    out = put_u2(put_tagged(out, NAME_AND_TYPE, first + 1), first + 2);
    return put_u2(put_tagged(out, METHOD, first + 3), first + 4);
}

bool executor_patch(const uint8_t *original, size_t bytes, uint8_t *patched)
{
    unsigned count = bytes > CONSTANT_COUNT_AT + 2 ? get_u2(original + CONSTANT_COUNT_AT) : 0;
    size_t constants_end = constant_at(original, bytes, count);
    if (!constants_end || count + NEW_CONSTANTS > UINT16_MAX)
        return false;
    size_t method = constants_end;
    while (method + RETURN_AT < bytes && !is_plain_constructor(original, bytes, original + method))
        method++;
    size_t return_at = method + RETURN_AT;
    if (return_at >= bytes)
        return false;

    uint8_t *out = put_constants(mempcpy(patched, original, constants_end), count);
    put_u2(patched + CONSTANT_COUNT_AT, count + NEW_CONSTANTS);
    out = mempcpy(out, original + constants_end, return_at - constants_end);
    uint8_t *attribute_length = out - RETURN_AT + ATTRIBUTE_LENGTH_AT + 2;
    put_u2(attribute_length, get_u2(attribute_length) + CALL_BYTES);
    (out - RETURN_AT)[CODE_LENGTH_AT + 3] += CALL_BYTES;
    *out++ = ALOAD_0;
    out = put_tagged(out, INVOKESTATIC, count + NEW_CONSTANTS - 1);
    memcpy(out, original + return_at, bytes - return_at);
    return true;
}
