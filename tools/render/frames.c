#include "render/frames.h"

#include "cli/message.h"
#include "render/json.h"

size_t origin_frames(const struct model *model, const struct origin *origin,
                     uint32_t ids[ORIGIN_MAX_FRAMES])
{
    const pb_stack *stacks[] = {model_stack(model, origin->is.native_stack),
                                model_stack(model, origin->is.java_stack)};
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(stacks); i++)
        for (size_t depth = 0; depth < stacks[i]->n_frame; depth++)
            ids[count++] = stacks[i]->frame[depth];
    return count;
}

json_t *json_frames(const struct model *model, const uint32_t *ids, size_t count)
{
    json_t *frames = allocated(json_array());
    for (size_t i = 0; i < count; i++) {
        char buffer[FRAME_TEXT_BYTES];
        struct text text = text_over(buffer, sizeof buffer);
        model_describe_frame(model, ids[i], &text);
        json_array_append_new(frames, json_text(buffer));
    }
    return frames;
}

json_t *json_origin_frames(const struct model *model, const struct origin *origin)
{
    uint32_t ids[ORIGIN_MAX_FRAMES];
    return json_frames(model, ids, origin_frames(model, origin, ids));
}
