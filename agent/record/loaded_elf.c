#include "record/loaded_elf.h"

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
