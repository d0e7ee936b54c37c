#include "record/libc.h"

#include "core/base/text.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

/* glibc's, and null on musl. pthread_atfork would be linked in as a call to the first. */
int register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void),
                    void *library) __asm__("__register_atfork") __attribute__((weak));
int on_exit_with_status(void (*handler)(int, void *), void *argument) __asm__("on_exit")
    __attribute__((weak));

#if defined(__aarch64__)
/* GCC's runtime asks which atomic instructions the processor has, by a name that musl hides. */
unsigned long getauxval_for_gcc(unsigned long type) __asm__("__getauxval");
__attribute__((used)) unsigned long getauxval_for_gcc(unsigned long type)
{
    return getauxval(type);
}
#endif

/* Alpine's gcompat adds many of glibc's functions to musl, so a symbol would not tell. */
bool libc_is_musl(void)
{
    int errno_before = errno;
    bool musl = confstr(_CS_GNU_LIBC_VERSION, NULL, 0) == 0;
    errno = errno_before;
    return musl;
}

const char *libc_version(void)
{
    static char name[32];
    return confstr(_CS_GNU_LIBC_VERSION, name, sizeof name) ? name + strlen("glibc ") : "musl";
}

bool libc_call_in_forked_child(void (*handler)(void))
{
    if (!libc_is_musl())
        return register_atfork(NULL, NULL, handler, NULL) == 0;
    int (*at_fork)(void (*)(void), void (*)(void), void (*)(void)) =
        dlsym(RTLD_DEFAULT, "pthread_atfork");
    return at_fork && at_fork(NULL, NULL, handler) == 0;
}

bool libc_call_at_exit_with_status(void (*handler)(int status, void *unused))
{
    return !libc_is_musl() && on_exit_with_status(handler, NULL) == 0;
}

/* Both leave the errno of a failed mmap or mprotect. glibc leaves that of clone too, whereas musl
 * makes that call without touching errno. */
int libc_shortage(int error, int errno_left)
{
    return error == EAGAIN && !errno_left && libc_is_musl() ? EAGAIN : errno_left;
}

static int add_tls(struct dl_phdr_info *library, size_t size, void *context)
{
    (void)size;
    struct tls_use *use = context;
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        if (segment->p_type != PT_TLS)
            continue;
        use->total_bytes += segment->p_memsz + segment->p_align;
        if (segment->p_memsz > use->largest_bytes) {
            use->largest_bytes = segment->p_memsz;
            struct text name = text_over(use->largest_library, sizeof use->largest_library);
            text_add(&name, "%s", library->dlpi_name);
        }
    }
    return 0;
}

struct tls_use libc_tls_use(void)
{
    struct tls_use use = {0};
    dl_iterate_phdr(add_tls, &use);
    utf8_repair(use.largest_library);
    return use;
}
