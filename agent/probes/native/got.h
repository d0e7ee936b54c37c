/* Sends other libraries' calls to some of libc's functions through hooks, by rewriting their
 * global offset tables. A patch is never taken back; a hook passes calls on while tracing is off.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define HOOK_VARIANTS 3

struct hook {
    const char *symbol;
    const void *only_in; /* an address in the one library to patch, or NULL for all but this */
    /* Variant i must call next[i]. next[0] is libc's function; the others are filled in with the
     * hooks of other tools. A slot that leads to a tool for which no variant is left stays as it
     * is. */
    void *variants[HOOK_VARIANTS];
    void *next[HOOK_VARIANTS];
    bool unneeded; /* in this process, so nothing is patched for it */
};

/* `all` ends with NULL and must last. Patches every loaded library. */
void got_install(struct hook *const *all);
/* Patches libraries loaded since. True if there were any. Any thread that could call dlsym may. */
bool got_refresh(void);
