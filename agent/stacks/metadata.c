#include "stacks/metadata.h"

#include "stacks/hotspot.h"

#include <string.h>

#define WORD sizeof(uintptr_t)
#define HAS_LINE_TABLE 1
#define LONG_LINE_ENTRY 0xff
#define FIRST_CONTINUED_BYTE 192
#define MAX_NUMBER_BYTES 5

struct method_parts method_read(struct peek *peek, uintptr_t method)
{
    uintptr_t constant = PEEK(peek, uintptr_t, method + hotspot.const_method);
    struct method_parts parts = {
        .bytecodes = constant + hotspot.const_method_bytes,
        .bytecode_bytes = PEEK(peek, uint16_t, constant + hotspot.code_bytes),
        .has_lines = PEEK(peek, uint8_t, constant + hotspot.const_method_flags) & HAS_LINE_TABLE};
    size_t name_index = PEEK(peek, uint16_t, constant + hotspot.name_index);
    uintptr_t constants = PEEK(peek, uintptr_t, constant + hotspot.constants);
    uintptr_t holder = PEEK(peek, uintptr_t, constants + hotspot.constants_class);
    size_t file_index = PEEK(
        peek, uint16_t, (hotspot.file_index_in_class ? holder : constants) + hotspot.file_index);
    uintptr_t entries = constants + hotspot.constants_bytes;
    parts.name = PEEK(peek, uintptr_t, entries + name_index * WORD);
    parts.file = file_index ? PEEK(peek, uintptr_t, entries + file_index * WORD) : 0;
    parts.class_name = PEEK(peek, uintptr_t, holder + hotspot.class_name);
    return parts;
}

/* HotSpot's compressed numbers: each byte from 192 up is followed by another, worth 64 times more.
 */
static uint32_t read_number(struct peek *peek, uintptr_t *at)
{
    uint32_t number = 0;
    for (unsigned i = 0; i < MAX_NUMBER_BYTES; i++) {
        uint32_t byte = PEEK(peek, uint8_t, (*at)++);
        number += (byte - hotspot.habits->lowest_byte) << 6 * i;
        if (byte < FIRST_CONTINUED_BYTE)
            break;
    }
    return number;
}

static uint32_t read_signed_number(struct peek *peek, uintptr_t *at)
{
    uint32_t number = read_number(peek, at);
    return number >> 1 ^ -(number & 1);
}

/* The first entry that starts at the index, else the last of those that start nearest before. */
int32_t method_line(struct peek *peek, const struct method_parts *method, uint32_t bci)
{
    if (!method->bytecode_bytes)
        return -1;
    struct {
        uint32_t bci, line;
    } entry = {0}, best = {0};
    uintptr_t at = method->bytecodes + method->bytecode_bytes;
    for (uint8_t step; method->has_lines && (step = PEEK(peek, uint8_t, at++));) {
        entry.bci += step == LONG_LINE_ENTRY ? read_signed_number(peek, &at) : step >> 3U;
        entry.line += step == LONG_LINE_ENTRY ? read_signed_number(peek, &at) : step & 7U;
        if (entry.bci == bci)
            return (int32_t)entry.line;
        if (entry.bci < bci && entry.bci >= best.bci)
            best = entry;
    }
    return (int32_t)best.line;
}

char *symbol_read(struct peek *peek, uintptr_t symbol, char *buffer, size_t room_bytes)
{
    size_t length = PEEK(peek, uint16_t, symbol + hotspot.symbol_length);
    length = length < room_bytes ? length : room_bytes - 1;
    buffer[peek_bytes(peek, symbol + hotspot.symbol_body, buffer, length) ? length : 0] = '\0';
    return buffer;
}

uint32_t scope_at(struct peek *peek, uintptr_t blob, uintptr_t pc)
{
    int32_t wanted = (int32_t)(pc - hotspot_blob_part(blob, hotspot.code));
    /* They are in order, and the last has the highest offset that there can be. */
    uintptr_t desc = hotspot_blob_part(blob, hotspot.pc_descs);
    while (PEEK(peek, int32_t, desc + hotspot.pc_desc_pc) < wanted && !peek->failed)
        desc += hotspot.pc_desc_bytes;
    uint32_t offset = PEEK(peek, uint32_t, desc + hotspot.pc_desc_scope);
    peek->failed |= !offset || PEEK(peek, int32_t, desc + hotspot.pc_desc_pc) != wanted;
    return offset;
}

struct scope scope_read(struct peek *peek, uintptr_t blob, uint32_t offset)
{
    uintptr_t at = hotspot_blob_part(blob, hotspot.scopes) + offset;
    struct scope scope = {.caller = read_number(peek, &at)};
    /* Both count from 1. An index of 0 into the bytecodes is the method's entry. */
    uint32_t method_number = read_number(peek, &at);
    uint32_t bci = read_number(peek, &at);
    scope.bci = bci ? bci - 1 : 0;
    scope.method = PEEK(peek, uintptr_t,
                        hotspot_blob_part(blob, hotspot.metadata) + (method_number - 1) * WORD);
    peek->failed |= scope.caller >= offset; /* a caller is always written first */
    return scope;
}

/* The function's address follows the Method. */
static void *native_function(const char *method_name)
{
    struct peek peek = {0};
    uintptr_t methods = PEEK(&peek, uintptr_t, hotspot.thread_class + hotspot.class_methods);
    uint32_t count = PEEK(&peek, uint32_t, methods + hotspot.array_length);
    for (uint32_t i = 0; i < count && !peek.failed; i++) {
        uintptr_t method = PEEK(&peek, uintptr_t, methods + hotspot.array_data + i * WORD);
        uintptr_t constant = PEEK(&peek, uintptr_t, method + hotspot.const_method);
        char name[32];
        if (!PEEK(&peek, uint16_t, constant + hotspot.code_bytes) &&
            !strcmp(symbol_read(&peek, method_read(&peek, method).name, name, sizeof name),
                    method_name))
            return (void *)PEEK(&peek, uintptr_t, method + hotspot.method_bytes);
    }
    return NULL;
}

void *thread_native_function(const char *method_name)
{
    /* One that no agent has reason to wrap shows that the layout is understood. */
    bool understood =
        hotspot.knows_methods && native_function("holdsLock") == exported_symbol("JVM_HoldsLock");
    return understood ? native_function(method_name) : NULL;
}
