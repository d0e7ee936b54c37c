#include "core/model/kinds.h"

#include "core/base/arena.h"

#include <string.h>

static const struct {
    const char *prefix;
    uint32_t kind;
} prefixes[] = {
    {"GC Thread#", KIND(GC)},
    {"GCTaskThread", KIND(GC)},
    {"ParGC Thread", KIND(GC)},
    {"GangWorker", KIND(GC)},
    {"G1 ", KIND(GC)},
    {"G1Concurrent", KIND(GC)},
    {"G1Service", KIND(GC)},
    {"ConcurrentG1", KIND(GC)},
    {"ConcurrentMark", KIND(GC)},
    {"CMS ", KIND(GC)},
    {"ZWorker", KIND(GC)},
    {"ZDriver", KIND(GC)},
    {"ZDirector", KIND(GC)},
    {"ZStat", KIND(GC)},
    {"ZUncommitter", KIND(GC)},
    {"ZUnmapper", KIND(GC)},
    {"XWorker", KIND(GC)},
    {"XDriver", KIND(GC)},
    {"XDirector", KIND(GC)},
    {"XStat", KIND(GC)},
    {"XUncommitter", KIND(GC)},
    {"XUnmapper", KIND(GC)},
    {"RuntimeWorker#", KIND(GC)},
    {"Shenandoah", KIND(GC)},
    {"StringDedup", KIND(GC)},
    {"CompilerThread", KIND(COMPILER)},
    {"C1 CompilerThre", KIND(COMPILER)},
    {"C2 CompilerThre", KIND(COMPILER)},
    {"JVMCI", KIND(COMPILER)},
    {"Sweeper thread", KIND(COMPILER)},
    {"VM Thread", KIND(VM)},
    {"VM Periodic Tas", KIND(VM)},
    {"Service Thread", KIND(VM)},
    {"Monitor Deflati", KIND(VM)},
    {"Signal Dispatch", KIND(VM)},
    {"Notification Th", KIND(VM)},
    {"Attach Listener", KIND(VM)},
    {"AsyncLog Thread", KIND(VM)},
    {"ArchiveWorkerTh", KIND(VM)},
    /* From 26 on, a name that is too long for the kernel loses its middle. */
    {"C1 Comp..", KIND(COMPILER)},
    {"C2 Comp..", KIND(COMPILER)},
    {"Shenand..", KIND(GC)},
    {"StringD..", KIND(GC)},
    {"Runtime..rker#", KIND(GC)},
    {"VM Peri..Thread", KIND(VM)},
    {"Monitor..Thread", KIND(VM)},
    {"Signal ..atcher", KIND(VM)},
    {"Notific..Thread", KIND(VM)},
    {"Archive..Thread", KIND(VM)},
};

uint32_t jvm_thread_kind(const char *name, uint32_t otherwise)
{
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (!strncmp(name, prefixes[i].prefix, strlen(prefixes[i].prefix)))
            return prefixes[i].kind;
    return otherwise;
}
