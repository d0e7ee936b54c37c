/* Every name of a library, a pool or an idle frame that the diagnosis knows. */
#pragma once

#include "core/model/model.h"

/* Spaces separate the names in these lists. */
extern const char jdk_packages[], library_packages[], page_packages[], shared_domains[];
extern const char plumbing_packages[], plumbing_marks[], runtime_libraries[];
/* For telling the code under test from what runs it. */
extern const char test_runner_packages[], test_launchers[], build_tool_packages[],
    build_launchers[];
extern const char passing_thread_starters[];
extern const char reflection_classes[], jdk_thread_starters[], jdk_thread_classes[],
    jdk_pool_names[];
bool starts_with_any(const char *text, const char *list);
bool contains_any(const char *text, const char *list);

/* These end in NULL. */
extern const char *const default_name_patterns[], *const numbered_pool_names[],
                                                      *const jdk_service_names[];

/* What a frame says of a thread that is in it. */
enum sign {
    SIGN_NONE,
    SIGN_IDLE,
    SIGN_QUEUE, /* idle, unless a pool's task is doing the waiting */
    SIGN_TASK,
};

enum sign sign_of(const struct model *model, uint32_t id);
