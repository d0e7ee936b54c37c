#include "fuzz/mutate.h"

#include "core/base/arena.h"
#include "core/format/schema.h"

#include <stdlib.h>
#include <string.h>

#define ARENA_BYTES (64U << 20)
#define MAX_CHANGES 4

static size_t below(size_t bound)
{
    return (size_t)random() % bound;
}

static uint64_t any_number(uint64_t old)
{
    uint64_t power = 1ULL << below(64);
    const uint64_t numbers[] = {0,          below(20), old + 1,   old - 1,
                                old * 1000, power,     power - 1, UINT64_MAX};
    return numbers[below(COUNT_OF(numbers))];
}

static char *any_string(void)
{
    static char longest[2 * MAX_NAME_BYTES];
    memset(longest, "x.9\xff"[below(4)], sizeof longest - 1);
    static char *const strings[] = {"",       "/",        ".",     "%s\n\x1b",
                                    "线程-7", "\xe7\xba", "a.b$1", longest};
    return strings[below(COUNT_OF(strings))];
}

static size_t size_of(ProtobufCType type)
{
    switch (type) {
    case PROTOBUF_C_TYPE_INT32:
    case PROTOBUF_C_TYPE_SINT32:
    case PROTOBUF_C_TYPE_UINT32:
    case PROTOBUF_C_TYPE_BOOL:
    case PROTOBUF_C_TYPE_ENUM:
        return sizeof(uint32_t);
    default:
        return sizeof(uint64_t); /* or a pointer */
    }
}

static void change_message(ProtobufCMessage *message);

static void change_value(ProtobufCType type, void *value)
{
    if (type == PROTOBUF_C_TYPE_MESSAGE) {
        change_message(*(ProtobufCMessage **)value);
    } else if (type == PROTOBUF_C_TYPE_STRING) {
        *(char **)value = any_string();
    } else if (type != PROTOBUF_C_TYPE_BYTES) {
        uint64_t number = 0;
        memcpy(&number, value, size_of(type));
        number = any_number(number);
        memcpy(value, &number, size_of(type));
    }
}

/* Changes one element, or lets another take its place, or drops those from it on. */
static void change_list(ProtobufCType type, char *elements, size_t *count)
{
    size_t index = below(*count);
    char *element = elements + index * size_of(type);
    if (below(8))
        change_value(type, element);
    else if (below(4))
        memmove(element, elements + below(*count) * size_of(type), size_of(type));
    else
        *count = index;
}

static void change_message(ProtobufCMessage *message)
{
    if (!message)
        return;
    const ProtobufCMessageDescriptor *descriptor = message->descriptor;
    const ProtobufCFieldDescriptor *field = &descriptor->fields[below(descriptor->n_fields)];
    void *value = (char *)message + field->offset; /* the members of a oneof share theirs */
    size_t *count = (size_t *)((char *)message + field->quantifier_offset);
    if (field->label != PROTOBUF_C_LABEL_REPEATED)
        change_value(field->type, value);
    else if (*count)
        change_list(field->type, *(char **)value, count);
}

/* Most events are definitions, and most that matters is in the few others. */
static void change_trace(pb_trace *trace)
{
    pb_event *event = trace->event[below(trace->n_event)];
    for (int tries = 0;
         tries < 20 && event->body_case >= EVENT(TEXT) && event->body_case <= EVENT(STACK); tries++)
        event = trace->event[below(trace->n_event)];
    change_message(below(4) ? &event->base : &trace->base);
}

size_t mutate_trace(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    srandom(seed);
    struct arena *arena = arena_create(ARENA_BYTES);
    pb_trace *trace = threadtrace__trace__unpack(arena_protobuf(arena), size, data);
    for (size_t changes = 1 + below(MAX_CHANGES); changes && trace && trace->n_event; changes--)
        change_trace(trace);
    size = trace && threadtrace__trace__get_packed_size(trace) <= max_size
               ? threadtrace__trace__pack(trace, data)
               : 0;
    arena_destroy(arena);
    return size;
}
