#include "stacks/native_stack.h"

#include "record/loaded_elf.h"
#include "stacks/intern.h"
#include "stacks/peek.h"

#define UNW_LOCAL_ONLY
#include <libunwind.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/auxv.h>

#define MAX_NATIVE_DEPTH 128
#define BUILD_ID_MAX_BYTES 32

static _Atomic uint32_t max_depth;

struct place {
    uintptr_t address;
    uintptr_t load_address;
    bool found, in_agent;
    char path[512];
    char build_id[2 * BUILD_ID_MAX_BYTES + 1];
};

static void read_build_id(const char *notes, size_t bytes, char *hex)
{
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= bytes;) {
        const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)(notes + at);
        size_t value_at = at + sizeof *note + ((note->n_namesz + 3UL) & ~3UL);
        at = value_at + ((note->n_descsz + 3UL) & ~3UL);
        if (note->n_type != NT_GNU_BUILD_ID || note->n_descsz > BUILD_ID_MAX_BYTES || at > bytes)
            continue;
        for (size_t i = 0; i < 2UL * note->n_descsz; i++)
            hex[i] = "0123456789abcdef"[(uint8_t)notes[value_at + i / 2] >> (i % 2 ? 0 : 4) & 15];
    }
}

static int find_place(struct dl_phdr_info *library, size_t size, void *context)
{
    (void)size;
    struct place *place = context;
    if (!loaded_elf_holds(library, place->address))
        return 0;
    place->found = true;
    place->in_agent = loaded_elf_holds(library, (uintptr_t)&max_depth);
    place->load_address = library->dlpi_addr;
    const char *path = *library->dlpi_name ? library->dlpi_name : (char *)getauxval(AT_EXECFN);
    strncat(place->path, path ? path : "?", sizeof place->path - 1);
    utf8_repair(place->path);
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        if (segment->p_type == PT_NOTE && segment->p_align <= 4)
            read_build_id((const char *)(library->dlpi_addr + segment->p_vaddr), segment->p_memsz,
                          place->build_id);
    }
    return 1;
}

static bool locate(uintptr_t address, struct place *place)
{
    *place = (struct place){.address = address};
    dl_iterate_phdr(find_place, place);
    return place->found;
}

static uint32_t frame_of(const struct place *place)
{
    return intern_native_frame(intern_text(place->path), intern_text(place->build_id),
                               place->load_address, place->address - place->load_address);
}

uint32_t native_frame_at(const void *address)
{
    struct place place;
    return locate((uintptr_t)address, &place) ? frame_of(&place) : 0;
}

/* Takes the place of libunwind's own, which checks an address by writing it to a pipe. */
static int access_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int write,
                         void *argument)
{
    (void)space, (void)argument;
    if (write)
        *(unw_word_t *)address = *value;
    return write || peek_bytes(&(struct peek){0}, address, value, sizeof *value) ? 0 : -UNW_EINVAL;
}

const void *native_stack_library(void)
{
    return unw_init_local;
}

void native_stack_configure(uint32_t depth)
{
    max_depth = depth < MAX_NATIVE_DEPTH ? depth : MAX_NATIVE_DEPTH;
    /* Its cache would outlive a library, and describe whatever is loaded there next. */
    unw_set_caching_policy(unw_local_addr_space, UNW_CACHE_NONE);
    unw_get_accessors(unw_local_addr_space)->access_mem = access_memory;
}

/* unw_backtrace is faster, but leaves 256 KiB in each thread that calls it. */
RARE uint32_t native_stack_here(void)
{
    unw_context_t context;
    unw_cursor_t cursor;
    unw_getcontext(&context);
    if (unw_init_local(&cursor, &context) != 0)
        return 0;
    uint32_t frames[MAX_NATIVE_DEPTH];
    uint32_t count = 0;
    uint32_t depth = max_depth;
    unw_proc_info_t unwind_data;
    /* Without unwind data libunwind guesses, and a guess is not worth recording. */
    while (unw_get_proc_info(&cursor, &unwind_data) == 0 &&
           unwind_data.end_ip > unwind_data.start_ip + 1 && unw_step(&cursor) > 0) {
        unw_word_t pc;
        struct place place;
        /* One less than a return address is inside the call. */
        if (unw_get_reg(&cursor, UNW_REG_IP, &pc) != 0 || !locate(pc - 1, &place))
            break;
        if (place.in_agent)
            continue;
        if (count == depth)
            return intern_stack(frames, count, true);
        frames[count++] = frame_of(&place);
    }
    return intern_stack(frames, count, false);
}
