#include "incident/json_walk.h"

#include "cli/message.h"
#include "core/base/words.h"

#include <sys/param.h>
#include <yajl/yajl_parse.h>

char *copy_cut(char *buffer, size_t capacity, const char *text, size_t length)
{
    length = MIN(length, capacity - 1);
    buffer[length] = '\0';
    return memcpy(buffer, text, length);
}

/* Each callback returns 0 to stop the parser. */

static int on_number(void *context, const char *text, size_t length)
{
    struct json_walk *walk = context;
    walk->token_bytes = 0;
    walk->visitor.value(walk->visitor.context, walk, text, length);
    return 1;
}

static int on_string(void *context, const unsigned char *text, size_t length)
{
    return on_number(context, (const char *)text, length);
}

static int on_boolean(void *context, int value)
{
    return !value || on_number(context, "true", strlen("true"));
}

static int on_key(void *context, const unsigned char *text, size_t length)
{
    struct json_walk *walk = context;
    copy_cut(walk->keys[walk->objects], JSON_KEY_BYTES, (const char *)text, length);
    return 1;
}

static int on_array(void *context)
{
    struct json_walk *walk = context;
    if (++walk->nesting <= JSON_MAX_NESTING)
        return 1;
    text_add(walk->error, "has JSON that is nested more than %d deep", JSON_MAX_NESTING);
    walk->state = JSON_REFUSED;
    return 0;
}

static int on_array_end(void *context)
{
    struct json_walk *walk = context;
    if (!--walk->nesting)
        walk->state = JSON_DONE;
    return walk->state == JSON_GOING;
}

static int on_object(void *context)
{
    struct json_walk *walk = context;
    if (!on_array(walk))
        return 0;
    walk->objects++;
    return 1;
}

static int on_object_end(void *context)
{
    struct json_walk *walk = context;
    walk->objects--;
    walk->visitor.close(walk->visitor.context, walk);
    return on_array_end(walk);
}

static const yajl_callbacks callbacks = {
    .yajl_boolean = on_boolean,
    .yajl_number = on_number,
    .yajl_string = on_string,
    .yajl_start_map = on_object,
    .yajl_map_key = on_key,
    .yajl_end_map = on_object_end,
    .yajl_start_array = on_array,
    .yajl_end_array = on_array_end,
};

void json_walk_begin(struct json_walk *walk, struct json_visitor visitor, const char *key,
                     struct text *error)
{
    *walk = (struct json_walk){.visitor = visitor, .error = error};
    copy_cut(walk->keys[0], JSON_KEY_BYTES, key, strlen(key));
    walk->parser = allocated(yajl_alloc(&callbacks, NULL, walk));
    yajl_config(walk->parser, yajl_dont_validate_strings, 1);
}

size_t json_walk_feed(struct json_walk *walk, const char *bytes, size_t count)
{
    walk->token_bytes += count;
    yajl_status status = yajl_parse(walk->parser, (const unsigned char *)bytes, count);
    if (status == yajl_status_error) {
        walk->state = JSON_BROKEN;
    } else if (status == yajl_status_ok && walk->token_bytes > walk->visitor.max_token_bytes) {
        text_add(walk->error, "has a JSON value of more than %s",
                 bytes_words(walk->visitor.max_token_bytes).text);
        walk->state = JSON_REFUSED;
    }
    return status == yajl_status_ok ? count : MIN(yajl_get_bytes_consumed(walk->parser), count);
}

void json_walk_end(struct json_walk *walk)
{
    yajl_free(walk->parser);
}
