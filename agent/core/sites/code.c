#include "core/sites/code.h"

#include "core/sites/known.h"

#define MAX_ROOTS 8

struct root {
    const char *class_name;
    size_t length; /* of its leading packages; 0 for the default package */
};

struct roots {
    struct root all[MAX_ROOTS];
    size_t count;
};

struct code {
    const struct model *model;
    uint8_t owners[MAX_FRAMES];
};

bool code_is_of_jdk(const char *class_name)
{
    return starts_with_any(class_name, jdk_packages);
}

/* People write "com.shop", "com.shop." and "com.shop.*". */
static bool in_packages(const char *class_name, const char *packages)
{
    for (const char *at = packages; *(at += strspn(at, ":, ")); at += strcspn(at, ":, ")) {
        size_t length = strcspn(at, ":, ");
        while (length && strchr(".*", at[length - 1]))
            length--;
        if (length && !strncmp(class_name, at, length) && strchr(".$", class_name[length]))
            return true;
    }
    return false;
}

static enum owner owner_by_name(const struct model *model, const pb_frame *frame,
                                const char *packages)
{
    const char *class_name = model_text(model, frame->class_name);
    if (!*class_name || frame->line < 0 || strstr(class_name, "$$Lambda") ||
        strstr(class_name, "CGLIB$$") || strstr(class_name, "$Proxy") ||
        !strncmp(model_text(model, frame->method), "access$", strlen("access$")))
        return OWNER_NOBODY;
    if (in_packages(class_name, packages))
        return OWNER_USER;
    bool jdk = code_is_of_jdk(class_name);
    bool shaded = strstr(class_name, ".shaded.");
    if (!jdk && !shaded &&
        (!starts_with_any(class_name, library_packages) ||
         starts_with_any(class_name, page_packages)))
        return OWNER_STRANGER;
    if (starts_with_any(class_name, plumbing_packages) || contains_any(class_name, plumbing_marks))
        return OWNER_PLUMBING;
    return jdk ? OWNER_JDK : OWNER_LIBRARY;
}

/* "com.shop." of com.shop.web.Main, and "shop." of shop.web.Main. */
static struct root root_of(const char *class_name)
{
    size_t names = strcspn(class_name, ".") <= 3 ? 2 : 1;
    if (starts_with_any(class_name, shared_domains))
        names = 3;
    struct root root = {class_name, 0};
    for (const char *dot; names-- && (dot = strchr(class_name + root.length, '.'));)
        root.length = (size_t)(dot - class_name) + 1;
    return root;
}

static bool under_any(const struct roots *roots, const char *class_name)
{
    for (const struct root *root = roots->all; root < roots->all + roots->count; root++)
        if (root->length ? !strncmp(class_name, root->class_name, root->length)
                         : !strchr(class_name, '.'))
            return true;
    return false;
}

static const char *class_of(const struct model *model, uint32_t frame)
{
    return model_text(model, model_frame(model, frame)->class_name);
}

static bool is_method(const struct model *model, uint32_t frame, const char *name)
{
    return !strcmp(model_text(model, model_frame(model, frame)->method), name);
}

static void add_root(const struct code *code, struct roots *roots, uint32_t frame)
{
    const char *class_name = class_of(code->model, frame);
    if (code_owner(code, frame) == OWNER_STRANGER && roots->count < MAX_ROOTS &&
        !under_any(roots, class_name))
        roots->all[roots->count++] = root_of(class_name);
}

/* The frame that a main class hands over to, by reflection or as a Runnable, or 0. A container
 * starts an application that way, and nobody calls a library so. */
static uint32_t launched_frame(const struct code *code, const pb_stack *stack)
{
    const struct model *model = code->model;
    size_t depth = stack->n_frame;
    if (!depth || !is_method(model, stack->frame[--depth], "main"))
        return 0;
    struct roots launcher = {{root_of(class_of(model, stack->frame[depth]))}, 1};
    bool reflected = false;
    while (depth--) {
        uint32_t frame = stack->frame[depth];
        if (code_owner(code, frame) < OWNER_LIBRARY)
            reflected |= !strcmp(class_of(model, frame), "java.lang.reflect.Method");
        else if (under_any(&launcher, class_of(model, frame)))
            reflected = false;
        else
            return reflected || is_method(model, frame, "run") ? frame : 0;
    }
    return 0;
}

/* Takes the packages that hold a `main` method, or that one launches, for the user's own. */
static void guess_user_packages(struct code *code)
{
    const struct model *model = code->model;
    struct roots roots = {0};
    for (uint32_t id = 1; id < model->frame_end; id++)
        if (is_method(model, id, "main"))
            add_root(code, &roots, id);
    for (uint32_t id = 1; id < model->stack_end; id++)
        add_root(code, &roots, launched_frame(code, model_stack(model, id)));
    for (uint32_t id = 1; id < model->frame_end; id++)
        if (code->owners[id] == OWNER_STRANGER && under_any(&roots, class_of(model, id)))
            code->owners[id] = OWNER_USER;
}

struct code *code_open(const struct model *model, const char *packages, struct arena *scratch)
{
    struct code *code = arena_alloc(scratch, sizeof *code);
    if (!code)
        return NULL;
    code->model = model;
    for (uint32_t id = 1; id < model->frame_end; id++)
        code->owners[id] = (uint8_t)owner_by_name(model, model_frame(model, id), packages);
    if (!*packages)
        guess_user_packages(code);
    return code;
}

enum owner code_owner(const struct code *code, uint32_t frame)
{
    return frame < MAX_FRAMES ? (enum owner)code->owners[frame] : OWNER_NOBODY;
}

uint32_t code_best_frame(const struct code *code, uint32_t stack, enum owner most)
{
    const pb_stack *frames = model_stack(code->model, stack);
    uint32_t best = 0;
    for (size_t i = 0; i < frames->n_frame; i++) {
        enum owner owner = code_owner(code, frames->frame[i]);
        if (owner <= most && owner > code_owner(code, best))
            best = frames->frame[i];
    }
    return best;
}

static bool in_own_library(const struct model *model, uint32_t frame)
{
    const char *path = model_text(model, model_frame(model, frame)->library);
    const char *slash = strrchr(path, '/');
    return *path && !starts_with_any(slash ? slash + 1 : path, runtime_libraries);
}

uint32_t code_native_frame(const struct model *model, const struct origin *origin)
{
    if (in_own_library(model, origin->is.routine))
        return origin->is.routine;
    const pb_stack *stack = model_stack(model, origin->is.native_stack);
    for (size_t i = 0; i < stack->n_frame; i++)
        if (in_own_library(model, stack->frame[i]))
            return stack->frame[i];
    return origin->is.routine;
}
