#include "core/sites/code.h"

#include "core/sites/known.h"

#define MAX_ROOTS 8

/* The leading packages of a class that the application starts from. */
struct root {
    const char *class_name;
    size_t length;   /* 0 for the default package */
    uint32_t source; /* of that class */
    bool bundles;    /* that source holds a well-known library too */
};

struct roots {
    struct root all[MAX_ROOTS];
    size_t count;
};

struct code {
    const struct model *model;
    const char *packages;
    struct class_facts {
        uint32_t source; /* from whichever of its frames has one */
        uint8_t owner;
        bool seen;
    } * classes;     /* by the id of the name */
    uint8_t *owners; /* by frame */
};

bool code_is_of_jdk(const char *class_name)
{
    return starts_with_any(class_name, jdk_packages);
}

/* One of the user's packages. People write "com.shop", "com.shop." and "com.shop.*". */
struct package {
    const char *name;
    size_t length;
};

/* Takes the next one off the list. False at its end. */
static bool next_package(const char **list, struct package *package)
{
    package->name = *list + strspn(*list, ":, ");
    package->length = strcspn(package->name, ":, ");
    *list = package->name + package->length;
    while (package->length && strchr(".*", package->name[package->length - 1]))
        package->length--;
    return *package->name;
}

static bool in_package(const char *class_name, struct package package)
{
    return package.length && !strncmp(class_name, package.name, package.length) &&
           strchr(".$", class_name[package.length]);
}

static bool in_packages(const char *class_name, const char *packages)
{
    for (struct package package; next_package(&packages, &package);)
        if (in_package(class_name, package))
            return true;
    return false;
}

static enum owner owner_by_name(const char *class_name, const char *packages)
{
    if (!*class_name || contains_any(class_name, generated_marks))
        return OWNER_NOBODY;
    if (in_packages(class_name, packages))
        return OWNER_USER;
    bool jdk = code_is_of_jdk(class_name);
    if (!jdk && !strstr(class_name, ".shaded.") &&
        (!starts_with_any(class_name, library_packages) ||
         starts_with_any(class_name, page_packages)))
        return OWNER_STRANGER;
    if (starts_with_any(class_name, plumbing_packages) || contains_any(class_name, plumbing_marks))
        return OWNER_PLUMBING;
    return jdk ? OWNER_JDK : OWNER_LIBRARY;
}

static const char *class_of(const struct model *model, uint32_t frame)
{
    return model_text(model, model_frame(model, frame)->class_name);
}

static bool is_method(const struct model *model, uint32_t frame, const char *name)
{
    return !strcmp(model_text(model, model_frame(model, frame)->method), name);
}

static struct class_facts *facts_of(const struct code *code, uint32_t frame)
{
    uint32_t name = model_frame(code->model, frame)->class_name;
    return &code->classes[name < code->model->text_end ? name : 0];
}

/* "com.shop." of com.shop.web.Main, and "shop." of shop.web.Main. */
static struct root root_of(const struct code *code, uint32_t frame)
{
    const char *class_name = class_of(code->model, frame);
    size_t names = strcspn(class_name, ".") <= 3 ? 2 : 1;
    if (starts_with_any(class_name, shared_domains) ||
        starts_with_any(class_name, library_packages))
        names = 3;
    struct root root = {class_name, .source = facts_of(code, frame)->source};
    for (const char *dot; names-- && (dot = strchr(class_name + root.length, '.'));)
        root.length = (size_t)(dot - class_name) + 1;
    return root;
}

static bool is_under(const struct root *root, const char *class_name)
{
    return root->length ? !strncmp(class_name, root->class_name, root->length)
                        : !strchr(class_name, '.');
}

/* A main class whose package looks like a library's counts only if its source is known. */
static void add_root(const struct code *code, struct roots *roots, uint32_t frame)
{
    const struct class_facts *class = facts_of(code, frame);
    const char *name = class_of(code->model, frame);
    if (class->owner == OWNER_NOBODY || (class->owner != OWNER_STRANGER && !class->source) ||
        code_is_of_jdk(name) || starts_with_any(name, launcher_packages))
        return;
    for (size_t i = 0; i < roots->count; i++)
        if (is_under(&roots->all[i], name))
            return;
    if (roots->count < MAX_ROOTS)
        roots->all[roots->count++] = root_of(code, frame);
}

/* The frame that a main class hands over to, by reflection or as a Runnable, or 0. A container
 * starts an application that way, and nobody calls a library so. */
static uint32_t launched_frame(const struct code *code, const pb_stack *stack)
{
    const struct model *model = code->model;
    size_t depth = stack->n_frame;
    if (!depth || !is_method(model, stack->frame[--depth], "main"))
        return 0;
    struct root launcher = root_of(code, stack->frame[depth]);
    bool reflected = false;
    while (depth--) {
        uint32_t frame = stack->frame[depth];
        if (facts_of(code, frame)->owner < OWNER_LIBRARY)
            reflected |= !strcmp(class_of(model, frame), "java.lang.reflect.Method");
        else if (is_under(&launcher, class_of(model, frame)))
            reflected = false;
        else
            return reflected || is_method(model, frame, "run") ? frame : 0;
    }
    return 0;
}

static void find_roots(const struct code *code, struct roots *roots)
{
    const struct model *model = code->model;
    for (uint32_t id = 1; id < model->frame_end; id++)
        if (is_method(model, id, "main"))
            add_root(code, roots, id);
    for (uint32_t id = 1; id < model->stack_end; id++) {
        uint32_t frame = launched_frame(code, model_stack(model, id));
        if (facts_of(code, frame)->owner == OWNER_STRANGER)
            add_root(code, roots, frame);
    }
    for (struct root *root = roots->all; root < roots->all + roots->count; root++)
        for (uint32_t id = 1; root->source && id < model->text_end; id++)
            root->bundles |= code->classes[id].source == root->source &&
                             code->classes[id].owner == OWNER_LIBRARY &&
                             !is_under(root, model_text(model, id));
}

/* A folder on the class path, or the classes of a web application or of a Spring Boot jar. */
static bool is_folder(const char *source)
{
    size_t length = strlen(source);
    if (strstr(source, "-INF/classes"))
        return true;
    return length && source[length - 1] == '/' && !strstr(source, ".jar") && !strchr(source, '!');
}

static enum owner owner_by_source(const struct model *model, const struct roots *roots,
                                  const char *name, const struct class_facts *class)
{
    if (class->owner == OWNER_NOBODY || starts_with_any(name, launcher_packages))
        return class->owner;
    bool stranger = class->owner == OWNER_STRANGER;
    bool application = is_folder(model_text(model, class->source));
    for (const struct root *root = roots->all; root < roots->all + roots->count; root++) {
        bool beside = root->source && root->source == class->source;
        if ((stranger || beside) && is_under(root, name))
            return OWNER_USER;
        application |= stranger && beside && !root->bundles;
    }
    return application ? OWNER_APPLICATION : class->owner;
}

static void find_application(struct code *code)
{
    const struct model *model = code->model;
    struct roots roots = {0};
    find_roots(code, &roots);
    for (uint32_t id = 1; id < model->text_end; id++)
        code->classes[id].owner =
            (uint8_t)owner_by_source(model, &roots, model_text(model, id), &code->classes[id]);
}

struct code *code_open(const struct model *model, const char *packages, struct arena *scratch)
{
    struct code *code = arena_alloc(scratch, sizeof *code);
    if (!code)
        return NULL;
    *code = (struct code){model, packages,
                          arena_alloc(scratch, (model->text_end + 1) * sizeof *code->classes),
                          arena_alloc(scratch, model->frame_end)};
    if (!code->classes || !code->owners)
        return NULL;
    bool packages_match = false;
    for (uint32_t id = 1; id < model->frame_end; id++) {
        struct class_facts *class = facts_of(code, id);
        if (!class->seen)
            class->owner = (uint8_t)owner_by_name(class_of(model, id), packages);
        class->seen = true;
        packages_match |= class->owner == OWNER_USER;
        class->source = class->source ? class->source : model_frame(model, id)->source;
    }
    if (!packages_match)
        find_application(code);
    for (uint32_t id = 1; id < model->frame_end; id++) {
        const pb_frame *frame = model_frame(model, id);
        if (frame->line >= 0 && !starts_with_any(model_text(model, frame->method), "access$"))
            code->owners[id] = facts_of(code, id)->owner;
    }
    return code;
}

void code_add_unmatched_packages(const struct code *code, struct text *out)
{
    const char *packages = code->packages;
    for (struct package package; next_package(&packages, &package);) {
        uint32_t frame = 1;
        while (frame < code->model->frame_end && !in_package(class_of(code->model, frame), package))
            frame++;
        if (frame >= code->model->frame_end)
            text_add(out, "%s%.*s", out->length ? ", " : "", (int)(packages - package.name),
                     package.name);
    }
}

enum owner code_owner(const struct code *code, uint32_t frame)
{
    return frame < code->model->frame_end ? (enum owner)code->owners[frame] : OWNER_NOBODY;
}

bool code_is_own(const struct code *code, uint32_t frame)
{
    return code_owner(code, frame) >= OWNER_STRANGER;
}

/* A class in another package may be a library that was copied in with the application. So the
 * user's line that asks such a class for a new object stands for it. */
static uint32_t line_that_asks(const struct code *code, const uint32_t *frames, size_t count)
{
    size_t caller = 1;
    while (caller < count && code_owner(code, frames[caller]) == OWNER_APPLICATION)
        caller++;
    const char *callee =
        model_text(code->model, model_frame(code->model, frames[caller - 1])->method);
    bool asks = caller < count && code_owner(code, frames[caller]) == OWNER_USER &&
                starts_with_any(callee, factory_methods);
    return frames[asks ? caller : 0];
}

uint32_t code_best_among(const struct code *code, const uint32_t *frames, size_t count)
{
    uint32_t best = 0;
    for (size_t i = 0; i < count && code_owner(code, best) < OWNER_USER; i++) {
        if (code_owner(code, frames[i]) == OWNER_APPLICATION)
            return line_that_asks(code, frames + i, count - i);
        if (code_owner(code, frames[i]) > code_owner(code, best))
            best = frames[i];
    }
    return best;
}

uint32_t code_best_frame(const struct code *code, uint32_t stack)
{
    const pb_stack *frames = model_stack(code->model, stack);
    return code_best_among(code, frames->frame, frames->n_frame);
}

uint64_t code_hash_line(const struct model *model, uint32_t frame, uint64_t hash)
{
    const pb_frame *is = model_frame(model, frame);
    const uint32_t line[] = {is->class_name, is->method, (uint32_t)is->line};
    return XXH3_64bits_withSeed(line, sizeof line, hash);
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
