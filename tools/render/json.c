#include "render/json.h"

#include "cli/message.h"
#include "core/base/text.h"

#include <inttypes.h>
#include <protobuf-c/protobuf-c.h>
#include <string.h>

json_t *json_text(const char *text)
{
    json_t *string = json_string(text);
    if (string)
        return string;
    char *repaired = allocated(strdup(text));
    utf8_repair(repaired);
    string = json_string(repaired);
    free(repaired);
    return allocated(string);
}

json_t *json_unsigned(uint64_t count)
{
    return allocated(json_integer(count > INT64_MAX ? INT64_MAX : (json_int_t)count));
}

json_t *json_address(uint64_t address)
{
    return allocated(json_sprintf("0x%" PRIx64, address));
}

static json_t *json_enum(const ProtobufCEnumDescriptor *descriptor, int number)
{
    const ProtobufCEnumValue *value = protobuf_c_enum_descriptor_get_value(descriptor, number);
    return value ? json_string(value->name) : json_integer(number);
}

/* Converts the value at `*at` and steps past it. NULL for an absent message, or for a type that
 * the schema does not use outside Steps. */
static json_t *take_value(const ProtobufCFieldDescriptor *field, const char **at)
{
#define TAKE(type) (*at += sizeof(type), *(type const *)(*at - sizeof(type)))
    switch (field->type) {
    case PROTOBUF_C_TYPE_INT32:
    case PROTOBUF_C_TYPE_SINT32:
        return json_integer(TAKE(int32_t));
    case PROTOBUF_C_TYPE_UINT32:
        return json_integer(TAKE(uint32_t));
    case PROTOBUF_C_TYPE_INT64:
    case PROTOBUF_C_TYPE_SINT64:
        return json_integer(TAKE(int64_t));
    case PROTOBUF_C_TYPE_UINT64:
        return json_unsigned(TAKE(uint64_t));
    case PROTOBUF_C_TYPE_FIXED64:
        return json_address(TAKE(uint64_t));
    case PROTOBUF_C_TYPE_BOOL:
        return json_boolean(TAKE(protobuf_c_boolean));
    case PROTOBUF_C_TYPE_ENUM:
        return json_enum(field->descriptor, TAKE(int));
    case PROTOBUF_C_TYPE_STRING:
        return json_text(TAKE(char *));
    case PROTOBUF_C_TYPE_MESSAGE: {
        const void *message = TAKE(void *);
        return message ? json_message(message) : NULL;
    }
    default:
        return NULL;
    }
}

static json_t *json_field(const char *message, const ProtobufCFieldDescriptor *field)
{
    const char *at = message + field->offset;
    const void *quantifier = message + field->quantifier_offset;
    if (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF && *(const uint32_t *)quantifier != field->id)
        return NULL;
    if (field->label != PROTOBUF_C_LABEL_REPEATED)
        return take_value(field, &at);
    json_t *array = json_array();
    at = *(const char *const *)at;
    for (size_t i = 0; i < *(const size_t *)quantifier; i++)
        json_array_append_new(array, take_value(field, &at));
    return array;
}

json_t *json_message(const void *message)
{
    const ProtobufCMessageDescriptor *descriptor = ((const ProtobufCMessage *)message)->descriptor;
    json_t *object = allocated(json_object());
    for (unsigned i = 0; i < descriptor->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &descriptor->fields[i];
        json_object_set_new_nocheck(object, field->name, json_field(message, field));
    }
    return object;
}

uint64_t json_count_of(const json_t *object, const char *key)
{
    return (uint64_t)json_integer_value(json_object_get(object, key));
}

const char *json_text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

void json_add_to(json_t *object, const char *key, uint64_t more)
{
    json_object_set_new(object, key, json_unsigned(json_count_of(object, key) + more));
}

json_t *json_values(json_t *object)
{
    json_t *values = allocated(json_array());
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        json_array_append(values, json_object_iter_value(at));
    return values;
}

json_t *json_sorted(json_t *array, size_t most, int (*compare)(const void *, const void *))
{
    size_t count = json_array_size(array);
    json_t **values = allocated(calloc(count + 1, sizeof(json_t *)));
    for (size_t i = 0; i < count; i++)
        values[i] = json_array_get(array, i);
    qsort(values, count, sizeof(json_t *), compare);
    json_t *result = allocated(json_array());
    for (size_t i = 0; i < count && i < most; i++)
        json_array_append(result, values[i]);
    free(values);
    json_decref(array);
    return result;
}

/* Jansson escapes only what JSON requires, which leaves DEL, C1 controls and bidi overrides. */
static char *escape_steering(char *json)
{
    const char *at = json;
    while (*at && (unsigned char)*at < 0x7f)
        at++;
    if (!*at)
        return json;
    char *escaped = allocated(malloc(strlen(json) * strlen("\\u007f") + 1));
    char *out = escaped;
    for (at = json; *at;) {
        uint32_t code;
        size_t length = utf8_decode(at, &code);
        if (code >= 0x7f && steers_terminal(code))
            out += sprintf(out, "\\u%04x", code);
        else
            out = mempcpy(out, at, length);
        at += length;
    }
    *out = '\0';
    free(json);
    return escaped;
}

char *json_render(json_t *value, size_t flags)
{
    char *json = allocated(json_dumps(value, flags | JSON_ENCODE_ANY));
    json_decref(value);
    return escape_steering(json);
}

void json_print(FILE *out, json_t *value, size_t flags)
{
    char *json = json_render(value, flags);
    fprintf(out, "%s\n", json);
    free(json);
}
