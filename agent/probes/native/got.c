#include "probes/native/got.h"

#include "record/loaded_elf.h"
#include "record/recorder.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#if defined(__x86_64__)
#define JUMP_SLOT R_X86_64_JUMP_SLOT
#define GLOB_DAT R_X86_64_GLOB_DAT
#elif defined(__aarch64__)
#define JUMP_SLOT R_AARCH64_JUMP_SLOT
#define GLOB_DAT R_AARCH64_GLOB_DAT
#endif

#define REFRESH_TRIES 4

static struct hook *const *_Atomic hooks;
static _Atomic unsigned long long patched_loads; /* the loader's count, when all were patched */
/* Keeps one thread from protecting a page that another is writing. glibc's dl_iterate_phdr holds a
 * lock that would do, but musl's does not. Nothing that can wait is called under it. */
static pthread_mutex_t patching = PTHREAD_MUTEX_INITIALIZER;

/* Another tool may have made the page writable and count on it staying so. The kernel can tell,
 * by adding 0 to the word. */
static bool is_writable(void **slot)
{
    uint32_t nobody = 0;
    return syscall(SYS_futex, &nobody, FUTEX_WAKE_OP_PRIVATE, 0, NULL, slot,
                   FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0)) >= 0;
}

static void write_slot(void **slot, void *value)
{
    size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    void *page = (void *)((uintptr_t)slot & ~(page_bytes - 1));
    bool protected = !is_writable(slot);
    if (protected && (errno != EFAULT || mprotect(page, page_bytes, PROT_READ | PROT_WRITE) != 0)) {
        recorder_note("A library could not be hooked, so its threads have no stacks.");
        return;
    }
    atomic_store((void *_Atomic *)slot, value);
    if (protected)
        mprotect(page, page_bytes, PROT_READ);
}

static void patch_slot(const struct dl_phdr_info *library, struct hook *hook, void **slot)
{
    /* A library that stands in for libc, such as a sanitizer's, would be called by the hook. */
    if (loaded_elf_holds(library, (uintptr_t)hook->next[0]))
        return;
    void *target = *slot;
    /* A lazy slot points into its own library. Calling through it would undo the patch. */
    if (loaded_elf_holds(library, (uintptr_t)target))
        target = hook->next[0];
    for (size_t i = 0; target && i < HOOK_VARIANTS && hook->variants[i]; i++) {
        if (target == hook->variants[i])
            return;
        if (!hook->next[i])
            hook->next[i] = target;
        if (hook->next[i] == target) {
            write_slot(slot, hook->variants[i]);
            return;
        }
    }
}

static void patch_relocations(const struct dl_phdr_info *library, const struct loaded_elf *elf,
                              const ElfW(Rela) * relocations, size_t first, size_t bytes)
{
    const ElfW(Sym) *symbols = loaded_elf_table(elf, DT_SYMTAB);
    const char *names = loaded_elf_table(elf, DT_STRTAB);
    if (!relocations || !symbols || !names)
        return;
    bool is_agent = loaded_elf_holds(library, (uintptr_t)&hooks);
    for (size_t i = first; i < bytes / sizeof *relocations; i++) {
        uint64_t type = ELF64_R_TYPE(relocations[i].r_info);
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
        if ((type != JUMP_SLOT && type != GLOB_DAT) || symbol->st_shndx != SHN_UNDEF)
            continue;
        for (struct hook *const *hook = hooks; *hook; hook++)
            if (!(*hook)->unneeded && !strcmp(names + symbol->st_name, (*hook)->symbol) &&
                ((*hook)->only_in ? loaded_elf_holds(library, (uintptr_t)(*hook)->only_in)
                                  : !is_agent)) {
                pthread_mutex_lock(&patching);
                patch_slot(library, *hook, (void **)(elf->base + relocations[i].r_offset));
                pthread_mutex_unlock(&patching);
            }
    }
}

/* No library is unloaded meanwhile: glibc holds a lock, and musl never unloads one. */
static int patch_library(struct dl_phdr_info *library, size_t size, void *settled_loads)
{
    (void)size;
    if (library->dlpi_adds != *(unsigned long long *)settled_loads)
        return 1;
    struct loaded_elf elf = loaded_elf_of(library);
    patch_relocations(library, &elf, loaded_elf_table(&elf, DT_JMPREL), 0,
                      loaded_elf_value(&elf, DT_PLTRELSZ));
    patch_relocations(library, &elf, loaded_elf_table(&elf, DT_RELA),
                      loaded_elf_value(&elf, DT_RELACOUNT), loaded_elf_value(&elf, DT_RELASZ));
    return 0;
}

static int count_loads(struct dl_phdr_info *library, size_t size, void *loads)
{
    (void)size;
    *(unsigned long long *)loads = library->dlpi_adds;
    return 1;
}

bool got_refresh(void)
{
    for (int tries = 0; tries < REFRESH_TRIES; tries++) {
        unsigned long long loads = 0;
        dl_iterate_phdr(count_loads, &loads);
        if (loads == patched_loads)
            return tries > 0;
        /* glibc lists a library before it is relocated, and a patch then would be corrupted. dladdr
         * waits for any dlopen in progress, so if the count is still the same, all are complete. */
        Dl_info unused;
        dladdr(&hooks, &unused);
        if (dl_iterate_phdr(patch_library, &loads) == 0) {
            patched_loads = loads;
            return true;
        }
    }
    return true;
}

void got_install(struct hook *const *all)
{
    hooks = all;
    patched_loads = 0;
    got_refresh();
}
