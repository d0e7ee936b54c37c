/* Reads a loaded library's headers. Use these only inside a dl_iterate_phdr callback, while the
 * library cannot be unloaded. */
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

struct loaded_elf {
    uintptr_t base;
    const ElfW(Dyn) * dynamic; /* or NULL */
};

struct loaded_elf loaded_elf_of(const struct dl_phdr_info *library);
/* An entry of the dynamic section, as a number or as an address; 0 if there is none. */
uint64_t loaded_elf_value(const struct loaded_elf *elf, int64_t tag);
const void *loaded_elf_table(const struct loaded_elf *elf, int64_t tag);

size_t loaded_elf_symbol_count(const struct loaded_elf *elf);
/* The address of a symbol that it defines, or NULL. It looks at each symbol in turn. */
void *loaded_elf_export(const struct loaded_elf *elf, const char *name);
bool loaded_elf_has_soname(const struct loaded_elf *elf, const char *soname);

bool loaded_elf_holds(const struct dl_phdr_info *library, uintptr_t address);
