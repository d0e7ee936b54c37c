#include "stacks/frame_list.h"

#include "stacks/java_names.h"

#include <string.h>

static bool is_hidden(const char *class_name)
{
    static const char handles[] = "java.lang.invoke.";
    return strstr(class_name, "$$Lambda") || !strncmp(class_name, handles, strlen(handles));
}

struct java_frame *frame_list_add(struct frame_list *list, char *class_name)
{
    if (is_hidden(java_class_name_tidy(class_name)))
        return NULL;
    if (list->to_skip) {
        list->to_skip--;
        return NULL;
    }
    list->truncated = list->count == list->limit;
    if (list->truncated)
        return NULL;
    struct java_frame *frame = &list->frames[list->count++];
    *frame = (struct java_frame){.class_name = java_text_id(class_name)};
    return frame;
}

uint32_t frame_list_intern(const struct frame_list *list)
{
    if (!list->count)
        return 0;
    uint32_t ids[list->count];
    for (uint32_t i = 0; i < list->count; i++)
        ids[i] = intern_java_frame(&list->frames[i]);
    return intern_stack(ids, list->count, list->truncated);
}

static bool same_id_or_unknown(int64_t first, int64_t second)
{
    return first == second || !first || !second;
}

bool frame_list_within(const struct frame_list *list, const struct frame_list *other)
{
    uint32_t found = 0;
    for (uint32_t i = 0; i < other->count && found < list->count; i++) {
        const struct java_frame *wanted = &list->frames[found];
        const struct java_frame *frame = &other->frames[i];
        found += same_id_or_unknown(wanted->class_name, frame->class_name) &&
                 same_id_or_unknown(wanted->method, frame->method) &&
                 same_id_or_unknown(wanted->line, frame->line);
    }
    return found == list->count;
}
