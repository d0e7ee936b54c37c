#include "gate/starter.h"

#include "cli/message.h"
#include "core/sites/known.h"

#include <stdio.h>

static const char *class_of(const struct model *model, uint32_t frame)
{
    return model_text(model, model_frame(model, frame)->class_name);
}

enum party party_of_frame(const struct sites *sites, uint32_t frame)
{
    const char *class_name = class_of(sites->model, frame);
    /* The code under test may itself be in one of these packages, as a Maven plugin is. */
    const char *source = model_text(sites->model, model_frame(sites->model, frame)->source);
    if (code_owner(sites->code, frame) >= OWNER_APPLICATION && *source && !strstr(source, ".jar"))
        return PARTY_CODE;
    if (starts_with_any(class_name, test_runner_packages))
        return PARTY_RUNNER;
    if (starts_with_any(class_name, build_tool_packages))
        return PARTY_BUILD;
    return !*class_name || code_is_of_jdk(class_name) ? PARTY_JDK : PARTY_CODE;
}

/* A runner calls a test or a set-up method by reflection. Failing that, as for a rule, an extension
 * or a dynamic test, it is the innermost method that a runner called at all. */
static uint32_t test_frame(const struct sites *sites, const pb_stack *stack)
{
    uint32_t callee = 0;
    uint32_t innermost = 0;
    bool reflected = false;
    for (size_t i = 0; i < stack->n_frame; i++) {
        uint32_t frame = stack->frame[i];
        enum party party = party_of_frame(sites, frame);
        if (party == PARTY_JDK) {
            reflected |= starts_with_any(class_of(sites->model, frame), reflection_classes);
            continue;
        }
        if (party == PARTY_RUNNER && callee && reflected)
            return callee;
        if (party == PARTY_RUNNER && !innermost)
            innermost = callee;
        callee = party == PARTY_CODE ? frame : 0;
        reflected = false;
    }
    return innermost;
}

/* What a JDK class starts as it is initialized is shared by the whole JVM. */
static bool starts_jdk_thread(const struct model *model, uint32_t frame)
{
    const char *method = model_text(model, model_frame(model, frame)->method);
    char name[256];
    snprintf(name, sizeof name, "%s.%s", class_of(model, frame), method);
    return !strcmp(method, "<clinit>") || starts_with_any(name, jdk_thread_starters);
}

/* Reads a stack from the inside out. True if that settles the starter. Otherwise the party becomes
 * PARTY_CODE if the stack has any. */
static bool read_stack(const struct sites *sites, uint32_t id, struct starter *starter)
{
    const pb_stack *stack = model_stack(sites->model, id);
    for (size_t i = 0; i < stack->n_frame; i++) {
        enum party party = party_of_frame(sites, stack->frame[i]);
        bool after_code = starter->party == PARTY_CODE;
        if (party == PARTY_JDK) {
            if (!after_code && starts_jdk_thread(sites->model, stack->frame[i]))
                return true;
        } else if (party == PARTY_RUNNER && after_code) {
            *starter = (struct starter){PARTY_TESTED, test_frame(sites, stack)};
            return true;
        } else {
            starter->party = party;
            if (party != PARTY_CODE)
                return true;
        }
    }
    return false;
}

/* A thread of the JDK's or of a runner's may work for any test, so its own starter says nothing of
 * the code that it runs. */
static struct starter starter_of(const struct sites *sites, const struct origin *origin,
                                 struct starter parent)
{
    struct starter starter = {PARTY_JDK, 0};
    if (read_stack(sites, origin->is.built_stack, &starter) ||
        read_stack(sites, origin->is.java_stack, &starter))
        return starter;
    if (starter.party == PARTY_JDK || parent.party == PARTY_TESTED)
        return parent;
    bool whole = !model_stack(sites->model, origin->is.java_stack)->truncated;
    return parent.party == PARTY_BUILD && whole ? parent : starter;
}

const struct starter *starters_find(const struct sites *sites)
{
    const struct model *model = sites->model;
    struct starter *starters =
        allocated(arena_alloc(sites->arena, model->origin_end * sizeof *starters));
    for (uint32_t id = 1; id < model->origin_end; id++) {
        const struct origin *origin = model->origins[id];
        if (origin)
            starters[id] =
                starter_of(sites, origin, starters[origin->is.parent < id ? origin->is.parent : 0]);
    }
    return starters;
}

bool thread_is_the_jdks(const struct model *model, const struct thread *thread)
{
    const pb_role *role = model_role(model, thread->is.role);
    return kind_is_jvm(thread->is.kind) || starts_with_any(thread->is.name, jdk_pool_names) ||
           starts_with_any(model_text(model, role->class_name), jdk_thread_classes);
}

static bool started_threads(const struct sites *sites, enum party party)
{
    const struct starter *starters = starters_find(sites);
    for (uint32_t id = 1; id < sites->model->origin_end; id++)
        if (starters[id].party == party)
            return true;
    return false;
}

struct jvm_role jvm_role_of(const struct sites *sites)
{
    struct jvm_role role = {0};
    for (uint32_t id = 1; id < sites->model->frame_end; id++) {
        role.builds |= starts_with_any(class_of(sites->model, id), build_launchers);
        role.tests |= starts_with_any(class_of(sites->model, id), test_launchers);
    }
    /* A build tool loads a test framework just to list the tests, so its frames prove nothing. */
    if (role.builds)
        role.tests = started_threads(sites, PARTY_TESTED);
    role.runs_program = !role.builds && !role.tests && started_threads(sites, PARTY_CODE);
    return role;
}
