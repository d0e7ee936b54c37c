#include "record/loaded_elf.h"

#include <string.h>

struct loaded_elf loaded_elf_of(const struct dl_phdr_info *library)
{
    struct loaded_elf elf = {.base = library->dlpi_addr};
    for (size_t i = 0; i < library->dlpi_phnum; i++)
        if (library->dlpi_phdr[i].p_type == PT_DYNAMIC)
            elf.dynamic = (const ElfW(Dyn) *)(elf.base + library->dlpi_phdr[i].p_vaddr);
    return elf;
}

uint64_t loaded_elf_value(const struct loaded_elf *elf, int64_t tag)
{
    for (const ElfW(Dyn) *entry = elf->dynamic; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

const void *loaded_elf_table(const struct loaded_elf *elf, int64_t tag)
{
    /* The loader makes these absolute, unless the section is read-only, as the vDSO's is. */
    uint64_t value = loaded_elf_value(elf, tag);
    return (const void *)(value && value < elf->base ? elf->base + value : value);
}

/* No field gives the number of exported symbols; the end of the last hash chain does. */
size_t loaded_elf_symbol_count(const struct loaded_elf *elf)
{
    const uint32_t *classic = loaded_elf_table(elf, DT_HASH);
    const uint32_t *gnu = loaded_elf_table(elf, DT_GNU_HASH);
    if (classic || !gnu)
        return classic ? classic[1] : 0;
    const uint32_t *buckets = gnu + 4 + (size_t)gnu[2] * 2;
    uint32_t last = 0;
    for (uint32_t i = 0; i < gnu[0]; i++)
        last = buckets[i] > last ? buckets[i] : last;
    if (last < gnu[1])
        return 0;
    while (!(buckets[gnu[0] + last - gnu[1]] & 1))
        last++;
    return (size_t)last + 1;
}

void *loaded_elf_export(const struct loaded_elf *elf, const char *name)
{
    const ElfW(Sym) *symbols = loaded_elf_table(elf, DT_SYMTAB);
    const char *names = loaded_elf_table(elf, DT_STRTAB);
    size_t count = symbols && names ? loaded_elf_symbol_count(elf) : 0;
    for (size_t i = 0; i < count; i++)
        if (symbols[i].st_shndx != SHN_UNDEF && !strcmp(names + symbols[i].st_name, name))
            return (void *)(elf->base + symbols[i].st_value);
    return NULL;
}

bool loaded_elf_has_soname(const struct loaded_elf *elf, const char *soname)
{
    const char *names = loaded_elf_table(elf, DT_STRTAB);
    return names && !strcmp(names + loaded_elf_value(elf, DT_SONAME), soname);
}

bool loaded_elf_holds(const struct dl_phdr_info *library, uintptr_t address)
{
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            address - (library->dlpi_addr + segment->p_vaddr) < segment->p_memsz)
            return true;
    }
    return false;
}
