#include "core/format/schema.h"

#include "core/base/arena.h"

#include <string.h>

pb_event event_of(const void *body, uint64_t time_us)
{
    const ProtobufCMessageDescriptor *events = &threadtrace__event__descriptor;
    pb_event event = PB_INIT(EVENT);
    event.time_us = time_us;
    event.steps = (pb_steps *)body; /* the bodies share one pointer */
    for (unsigned i = 0; i < events->n_fields; i++)
        if (events->fields[i].descriptor == ((const ProtobufCMessage *)body)->descriptor)
            event.body_case = (Threadtrace__Event__BodyCase)events->fields[i].id;
    return event;
}

const char *kind_name(uint32_t kind)
{
    static const char *const names[] = {
        [KIND(NATIVE)] = "native",
        [KIND(JAVA)] = "java",
        [KIND(PRIMORDIAL)] = "primordial",
        [KIND(MAIN)] = "main",
        [KIND(GC)] = "gc",
        [KIND(COMPILER)] = "compiler",
        [KIND(VM)] = "vm",
        [KIND(ATTACHED)] = "attached",
        [KIND(AGENT)] = "agent",
    };
    return kind < COUNT_OF(names) ? names[kind] : "unknown";
}

uint64_t process_flag(const pb_process *process, const char *name)
{
    for (size_t i = 0; i < process->n_flag; i++)
        if (!strcmp(process->flag[i]->name, name) && process->flag[i]->value > 0)
            return (uint64_t)process->flag[i]->value;
    return 0;
}

uint64_t process_unix_us(const pb_process *process, uint64_t time_us)
{
    for (size_t i = process->n_clock_step; i--;)
        if (process->clock_step[i]->time_us <= time_us)
            return process->clock_step[i]->start_unix_us + time_us;
    return process->start_unix_us + time_us;
}
