#include "support/scratch.h"

#include "support/janitor.h"
#include "support/process.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *make_folder(const char *path, mode_t mode)
{
    cr_assert(mkdir(path, mode) == 0 && chmod(path, mode) == 0, "%s: %s", path, strerror(errno));
    return path;
}

const char *scratch_folder(void)
{
    static const char *folder;
    if (folder)
        return folder;
    /* Not TMPDIR, which may be closed to other users. */
    char *top = mkdtemp(format("/tmp/threadtrace-test-XXXXXX"));
    cr_assert(top && chmod(top, 0755) == 0, "no scratch folder: %s", strerror(errno));
    /* The second try is for a killed process that was still writing. */
    janitor_defer(
        format("rm -rf %1$s 2>/dev/null || { sleep 1; chmod -R u+rwX %1$s; rm -rf %1$s; }", top));
    make_folder(format("%s/built", top), 0755);
    folder = make_folder(format("%s/scratch", top), 0777);
    return folder;
}

const char *scratch_path(const char *name)
{
    return format("%s/%s", scratch_folder(), name);
}

const char *readable_copy(const char *path)
{
    const char *folder = scratch_folder();
    int top_length = (int)(strrchr(folder, '/') - folder);
    const char *copy = format("%.*s/built/%s", top_length, folder, basename(path));
    if (!file_exists(copy)) {
        char *original = realpath(path, NULL);
        cr_assert(original, "%s: %s", path, strerror(errno));
        run_ok(
            ARGS("sh", "-c", "cp -R \"$0\" \"$1\" && chmod -R a+rX \"$1\"", keep(original), copy));
    }
    return copy;
}

const char *source_path(const char *name)
{
    return format("%s/%s", SOURCE_FOLDER, name);
}

const char *build_path(const char *name)
{
    return format("%s/%s", BUILD_FOLDER, name);
}

const char *cache_path(const char *name)
{
    return format("%s/%s", CACHE_FOLDER, name);
}

char *file_read(const char *path, size_t *size_bytes)
{
    FILE *file = fopen(path, "re");
    cr_assert(file, "%s: %s", path, strerror(errno));
    char *contents;
    size_t size;
    FILE *memory = open_memstream(&contents, &size);
    char block[65536];
    for (size_t got; (got = fread(block, 1, sizeof block, file)) > 0;)
        fwrite(block, 1, got, memory);
    fclose(memory);
    fclose(file);
    if (size_bytes)
        *size_bytes = size;
    return keep(contents);
}

static void make_parents(const char *path)
{
    for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/'))
        mkdir(format("%.*s", (int)(slash - path), path), 0755);
}

void file_write_bytes(const char *path, const void *bytes, size_t size_bytes)
{
    make_parents(path);
    FILE *file = fopen(path, "we");
    cr_assert(file, "%s: %s", path, strerror(errno));
    size_t written = fwrite(bytes, 1, size_bytes, file);
    cr_assert(fclose(file) == 0 && written == size_bytes, "%s: %s", path, strerror(errno));
}

void file_write(const char *path, const char *text)
{
    file_write_bytes(path, text, strlen(text));
}

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}
