/* Its constructor creates a thread, under the loader's lock, through a library that is hooked. */
#include <dlfcn.h>

int constructs_is_loaded;

__attribute__((constructor)) static void construct(void)
{
    void *hazards = dlopen("libhazards.so", RTLD_LAZY | RTLD_NOLOAD);
    ((void (*)(void))dlsym(hazards, "hazards_in_constructor"))();
    dlclose(hazards);
    constructs_is_loaded = 1;
}
