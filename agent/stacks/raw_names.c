#include "stacks/raw_names.h"

#include "stacks/hotspot.h"
#include "stacks/java_names.h"
#include "stacks/metadata.h"
#include "stacks/walk.h"

static void add_method(struct peek *peek, uintptr_t method, uint32_t bci, struct frame_list *list)
{
    char name[JAVA_NAME_BYTES];
    struct method_parts parts = method_read(peek, method);
    symbol_read(peek, parts.class_name, name, sizeof name);
    struct java_frame *frame = peek->failed ? NULL : frame_list_add(list, name);
    if (!frame)
        return;
    frame->method = java_text_id(symbol_read(peek, parts.name, name, sizeof name));
    frame->line = method_line(peek, &parts, bci);
    /* After a redefinition, the class's index may mean nothing in an old method's constants. */
    if (parts.file)
        frame->file = java_text_id(symbol_read(&(struct peek){0}, parts.file, name, sizeof name));
}

static void add_inlined(struct peek *peek, const struct raw_frame *frame, struct frame_list *list)
{
    uint32_t offset = scope_at(peek, frame->blob, frame->pc);
    while (offset && !peek->failed && !list->truncated) {
        struct scope scope = scope_read(peek, frame->blob, offset);
        add_method(peek, scope.method, scope.bci, list);
        offset = scope.caller;
    }
}

bool raw_names_gather(JNIEnv *env, struct frame_list *list)
{
    struct peek peek = {0};
    struct walk walk;
    struct raw_frame frame;
    walk_begin(&walk, env);
    while (!peek.failed && !list->truncated && walk_next(&walk, &frame)) {
        if (frame.method)
            add_method(&peek, frame.method, frame.bci, list);
        else if (frame.native)
            add_method(&peek, AT(uintptr_t, frame.blob + hotspot.blob_method), 0, list);
        else
            add_inlined(&peek, &frame, list);
    }
    list->truncated |= walk.lost;
    return !peek.failed;
}
