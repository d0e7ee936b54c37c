/* Look-ups in the tables that HotSpot exports for debuggers. One thread at a time may call.
 * `types` and `field` are lists such as "nmethod|CompiledMethod", as fields move and are renamed.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Reads a field of a structure that is known only by its offsets. */
#define AT(type, address) (*(type *)(address))

/* `path` is libjvm's, or empty if the program itself holds the JVM. */
void exported_open(const char *path);
void *exported_symbol(const char *name);
/* Where a -XX flag's value is, or NULL. */
const void *exported_flag(const char *name);
bool exported_has(const char *types, const char *field);

/* The last four give 0 for what is missing, so a series of them lies between the first two. */
void exported_begin(void);
bool exported_all_found(void);
/* The offset of a field, or the address of a static one. */
uintptr_t exported_place(const char *types, const char *field);
/* The word in a static field. */
uintptr_t exported_static(const char *types, const char *field);
size_t exported_size(const char *types);
int32_t exported_constant(const char *name);
