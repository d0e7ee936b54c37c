#include "core/diagnose/code.h"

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

/* Each list ends in NULL. */
static const char *const jdk_packages[] = {"java.", "javax.", "jdk.", "sun.", "com.sun.", NULL};

/* It need not be complete: a frame beside `main` outranks any other. */
static const char *const library_packages[] = {"akka.",
                                               "cats.",
                                               "ch.qos.",
                                               "clojure.",
                                               "co.elastic.",
                                               "com.amazonaws.",
                                               "com.azure.",
                                               "com.codahale.",
                                               "com.datadog.",
                                               "com.datastax.",
                                               "com.fasterxml.",
                                               "com.github.benmanes.",
                                               "com.google.",
                                               "com.hazelcast.",
                                               "com.ibm.ws.",
                                               "com.jcraft.",
                                               "com.lmax.",
                                               "com.mchange.",
                                               "com.microsoft.",
                                               "com.mongodb.",
                                               "com.mysql.",
                                               "com.netflix.",
                                               "com.newrelic.",
                                               "com.ning.",
                                               "com.rabbitmq.",
                                               "com.squareup.",
                                               "com.twitter.",
                                               "com.typesafe.",
                                               "com.zaxxer.",
                                               "datadog.",
                                               "feign.",
                                               "groovy.",
                                               "io.dropwizard.",
                                               "io.grpc.",
                                               "io.helidon.",
                                               "io.ktor.",
                                               "io.lettuce.",
                                               "io.micrometer.",
                                               "io.micronaut.",
                                               "io.netty.",
                                               "io.opentelemetry.",
                                               "io.prometheus.",
                                               "io.quarkus.",
                                               "io.reactivex.",
                                               "io.smallrye.",
                                               "io.undertow.",
                                               "io.vertx.",
                                               "jakarta.",
                                               "junit.",
                                               "kotlin.",
                                               "kotlinx.",
                                               "net.sf.",
                                               "okhttp3.",
                                               "okio.",
                                               "oracle.",
                                               "org.apache.",
                                               "org.aspectj.",
                                               "org.asynchttpclient.",
                                               "org.codehaus.",
                                               "org.eclipse.",
                                               "org.ehcache.",
                                               "org.elasticsearch.",
                                               "org.glassfish.",
                                               "org.gradle.",
                                               "org.h2.",
                                               "org.hibernate.",
                                               "org.infinispan.",
                                               "org.jboss.",
                                               "org.jgroups.",
                                               "org.jruby.",
                                               "org.junit.",
                                               "org.mariadb.",
                                               "org.opensearch.",
                                               "org.postgresql.",
                                               "org.quartz.",
                                               "org.redisson.",
                                               "org.slf4j.",
                                               "org.springframework.",
                                               "org.testng.",
                                               "org.wildfly.",
                                               "org.xnio.",
                                               "play.",
                                               "reactor.",
                                               "redis.clients.",
                                               "retrofit2.",
                                               "rx.",
                                               "scala.",
                                               "software.amazon.",
                                               "weblogic.",
                                               "zio.",
                                               NULL};

/* Tomcat compiles an application's pages into this package. */
static const char *const page_packages[] = {"org.apache.jsp.", NULL};

/* Under these, it takes a third name to tell one owner from another. */
static const char *const shared_domains[] = {
    "com.github.", "io.github.", "com.gitlab.", "au.com.", "br.com.", "cn.com.", "jp.co.",
    "nz.co.",      "uk.co.",     "uk.ac.",      "uk.gov.", "za.co.",  NULL};

static const char *const plumbing_packages[] = {
    "java.lang.",       "java.util.",         "java.security.",
    "jdk.internal.vm.", "jdk.internal.misc.", "jdk.internal.reflect.",
    "sun.misc.",        "sun.reflect.",       NULL};
static const char *const plumbing_marks[] = {
    ".concurrent.", ".threads.", ".thread.", "Executor", "ThreadPool", "ThreadFactory", NULL};

static const char *const runtime_libraries[] = {
    "libc.so", "libc-", "libpthread", "libstdc++", "libc++", "libglib-", "libboost_thread", NULL};

static bool starts_with_any(const char *text, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (**prefixes == *text && !strncmp(text, *prefixes, strlen(*prefixes)))
            return true;
    return false;
}

bool code_is_of_jdk(const char *class_name)
{
    return starts_with_any(class_name, jdk_packages);
}

static bool contains_any(const char *text, const char *const *parts)
{
    for (; *parts; parts++)
        if (strstr(text, *parts))
            return true;
    return false;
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
