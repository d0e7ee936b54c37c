/* Its constructor creates a thread, under the loader's lock, through a library that is hooked. */
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

int constructs_is_loaded;

__attribute__((constructor)) static void construct(void)
{
    /* musl does not know a loaded library by its soname. */
    Dl_info self;
    dladdr(&constructs_is_loaded, &self);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s/libhazards.so",
             (int)(strrchr(self.dli_fname, '/') - self.dli_fname), self.dli_fname);
    void *hazards = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    ((void (*)(void))dlsym(hazards, "hazards_in_constructor"))();
    dlclose(hazards);
    constructs_is_loaded = 1;
}
