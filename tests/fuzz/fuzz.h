/* What the fuzz targets share. They run in a folder of their own, and write files there. */
#pragma once

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A terminated copy, for the caller to free. Its size is exact, so that an overrun is seen. */
char *fuzz_text(const uint8_t *data, size_t size);
/* Makes the folders that lead to the file. */
void fuzz_write(const char *path, const void *data, size_t size);
