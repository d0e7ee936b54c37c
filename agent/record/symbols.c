#include "record/symbols.h"

#include "core/base/descriptor.h"
#include "core/base/text.h"
#include "record/loaded_elf.h"

#include <link.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define SYMBOL_MAX_BYTES 512
#define SYMBOL_BATCH 256
/* The headers and the build id: enough to tell that the file is still the one that was loaded. */
#define IDENTITY_BYTES 1024
#define REGION_BYTES 4096
#define REGIONS 8192

/* The C++ runtime's demangler, in the form that does not allocate. */
int demangle(const char *symbol, void (*add)(const char *, size_t, void *),
             void *context) __asm__("__gcclibcxx_demangle_callback");

struct search {
    const char *path;
    struct arena *scratch;
    struct record_native_frame *frames[SYMBOL_BATCH];
    size_t count;
    bool has_frame[REGIONS]; /* rules out nearly every symbol at a glance */
    int file;
    uint64_t strings; /* where the names are: an offset in the file, or an address if no file */
    bool has_identity;
    char identity[IDENTITY_BYTES];
};

static void add_piece(const char *piece, size_t length, void *text)
{
    text_add(text, "%.*s", (int)length, piece);
}

/* "a::b(int) const [clone .cold]" is "a::b" to a reader of stacks. */
static void drop_parameters(char *name)
{
    char *at = strrchr(name, ')');
    for (int depth = 0; at && at > name; at--) {
        depth += (*at == ')') - (*at == '(');
        if (!depth) {
            if (strncmp(at, "(anonymous", 10) != 0)
                *at = '\0';
            return;
        }
    }
}

static const char *readable_name(const struct search *search, const ElfW(Sym) * symbol)
{
    static const char vtable[] = "vtable for ";
    char raw[SYMBOL_MAX_BYTES] = "";
    uint64_t place = search->strings + symbol->st_name;
    if (search->file < 0)
        snprintf(raw, sizeof raw, "%s", (const char *)place);
    else if (pread(search->file, raw, sizeof raw - 1, (off_t)place) <= 0)
        return NULL;

    char demangled[SYMBOL_MAX_BYTES];
    struct text text = text_over(demangled, sizeof demangled);
    char *name = raw;
    if (!strncmp(raw, "_Z", 2) && demangle(raw, add_piece, &text) == 0) {
        name = demangled + (strncmp(demangled, vtable, strlen(vtable)) ? 0 : strlen(vtable));
        drop_parameters(name);
    }
    utf8_repair(name);
    return arena_strdup(search->scratch, name);
}

static size_t region_of(uint64_t offset)
{
    return offset / REGION_BYTES % REGIONS;
}

static void match(const struct search *search, const ElfW(Sym) * symbols, size_t count)
{
    for (const ElfW(Sym) *symbol = symbols; symbol < symbols + count; symbol++) {
        if (symbol->st_size <= REGION_BYTES && !search->has_frame[region_of(symbol->st_value)] &&
            !search->has_frame[region_of(symbol->st_value + symbol->st_size)])
            continue;
        if (symbol->st_shndx == SHN_UNDEF || ELF64_ST_TYPE(symbol->st_info) == STT_TLS)
            continue;
        for (size_t i = 0; i < search->count; i++) {
            struct record_native_frame *frame = search->frames[i];
            if (frame->offset - symbol->st_value < symbol->st_size && !frame->symbol)
                frame->symbol = readable_name(search, symbol);
        }
    }
}

static bool read_at(int file, void *buffer, size_t bytes, uint64_t offset)
{
    return pread(file, buffer, bytes, (off_t)offset) == (ssize_t)bytes;
}

static void search_table(struct search *search, const ElfW(Shdr) * table)
{
    ElfW(Sym) symbols[1024];
    size_t total = table->sh_size / sizeof *symbols;
    for (size_t done = 0, count; done < total; done += count) {
        count = total - done < COUNT_OF(symbols) ? total - done : COUNT_OF(symbols);
        if (!read_at(search->file, symbols, count * sizeof *symbols,
                     table->sh_offset + done * sizeof *symbols))
            return;
        match(search, symbols, count);
    }
}

/* The full symbol table is only in the file. It is read, not mapped: a file can shrink. */
static void search_file(struct search *search)
{
    union {
        ElfW(Ehdr) elf;
        char bytes[IDENTITY_BYTES];
    } start;
    if (!read_at(search->file, &start, sizeof start, 0) ||
        memcmp(start.bytes, search->identity, IDENTITY_BYTES) != 0)
        return;
    ElfW(Shdr) table;
    ElfW(Shdr) strings;
    for (size_t i = start.elf.e_shnum; i-- > 0;) {
        if (read_at(search->file, &table, sizeof table, start.elf.e_shoff + i * sizeof table) &&
            table.sh_type == SHT_SYMTAB &&
            read_at(search->file, &strings, sizeof strings,
                    start.elf.e_shoff + table.sh_link * sizeof table)) {
            search->strings = strings.sh_offset;
            search_table(search, &table);
            return;
        }
    }
}

/* The exported symbols are in memory, even if the file was deleted once it was loaded. The
 * library cannot be unloaded during this call. */
static int search_memory(struct dl_phdr_info *library, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    if (library->dlpi_addr != search->frames[0]->load_address)
        return 0;
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && !segment->p_offset && segment->p_flags & PF_R) {
            memcpy(search->identity, (void *)(library->dlpi_addr + segment->p_vaddr),
                   IDENTITY_BYTES);
            search->has_identity = true;
        }
    }
    struct loaded_elf elf = loaded_elf_of(library);
    const ElfW(Sym) *symbols = loaded_elf_table(&elf, DT_SYMTAB);
    search->strings = (uint64_t)loaded_elf_table(&elf, DT_STRTAB);
    if (symbols && search->strings &&
        (!*library->dlpi_name || !strcmp(library->dlpi_name, search->path)))
        match(search, symbols, loaded_elf_symbol_count(&elf));
    return 1;
}

static void gather_frame(void *context, uint8_t type, void *record, size_t bytes)
{
    (void)bytes;
    struct search *search = context;
    struct record_native_frame *frame = record;
    if (type != RECORD_NATIVE_FRAME || frame->symbol || search->count == SYMBOL_BATCH)
        return;
    const struct record_native_frame *first = search->count ? search->frames[0] : frame;
    if (frame->library == first->library && frame->load_address == first->load_address) {
        search->frames[search->count++] = frame;
        search->has_frame[region_of(frame->offset)] = true;
    }
}

void symbols_name_ahead(struct ring *ring, const char *library_path, struct arena *scratch)
{
    struct search search = {.path = library_path, .scratch = scratch, .file = -1};
    ring_look_ahead(ring, gather_frame, &search);
    dl_iterate_phdr(search_memory, &search);
    if (search.has_identity)
        search.file = descriptor_open(library_path, O_RDONLY | O_NONBLOCK);
    if (search.file >= 0) {
        search_file(&search);
        descriptor_close(search.file);
    }
    for (size_t i = 0; i < search.count; i++)
        if (!search.frames[i]->symbol)
            search.frames[i]->symbol = "";
}
