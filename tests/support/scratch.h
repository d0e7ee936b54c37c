/* The test's own folder, and files. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A folder that starts empty, that any user may write in, and where started programs run. */
const char *scratch_folder(void);
const char *scratch_path(const char *name);

/* A copy of a built file or folder that any user may read, wherever the checkout is. The copies
 * share one folder, which is outside the scratch folder. */
const char *readable_copy(const char *path);

/* The path of a file of the checkout, such as "proto/threadtrace.proto". */
const char *source_path(const char *name);

/* The path of something in the build folder. */
const char *build_path(const char *name);

/* The path of something that the scripts installed, such as "node/node_modules". */
const char *cache_path(const char *name);

/* The contents, with a terminator added. `size_bytes` may be NULL. It reads /proc too. */
char *file_read(const char *path, size_t *size_bytes);

/* Both make the folders that lead to the file. */
void file_write(const char *path, const char *text);
void file_write_bytes(const char *path, const void *bytes, size_t size_bytes);

bool file_exists(const char *path);
