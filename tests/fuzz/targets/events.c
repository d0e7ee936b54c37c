/* Any bytes as the contents of a frame whose checksum is right, so that they reach the model, the
 * diagnosis and the renderers. The size of the input chooses the verb. */
#include "cli/verb.h"
#include "core/base/arena.h"
#include "core/format/label.h"
#include "core/format/schema.h"
#include "fuzz/fuzz.h"
#include "fuzz/mutate.h"

#include <string.h>
#include <zstd.h>

#define MAX_WORDS 6

extern const struct verb dump_verb, export_verb, report_verb, threads_verb;

static const struct command {
    const struct verb *verb;
    const char *options[MAX_WORDS - 2];
} commands[] = {
    {&report_verb, {NULL}},
    {&report_verb, {"--json"}},
    {&report_verb, {"--since=20ms", "--until=-1ms"}},
    {&report_verb, {"second.ttrace"}},
    {&threads_verb, {"--stacks"}},
    {&threads_verb, {"--json", "--since=12:00"}},
    {&dump_verb, {NULL}},
    {&dump_verb, {"--json"}},
    {&export_verb, {"--format=html"}},
    {&export_verb, {"--format=folded"}},
    {&export_verb, {"--format=chrome"}},
    {&export_verb, {"--format=prometheus"}},
};

static void write_trace(const char *path, uint64_t run_id, const uint8_t *data, size_t size)
{
    static struct {
        struct label label;
        char frame[ZSTD_COMPRESSBOUND(FRAME_MAX_BYTES)];
    } file;
    file.label = label_blank();
    file.label.run_id = run_id;
    size_t frame_bytes = ZSTD_compress(file.frame, sizeof file.frame, data, size, 1);
    fuzz_write(path, &file, sizeof file.label + frame_bytes);
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

__attribute__((visibility("default"))) size_t
LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    size_t new_size = seed % 4 ? mutate_trace(data, size, max_size, seed) : 0;
    return new_size ? new_size : LLVMFuzzerMutate(data, size, max_size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size > FRAME_MAX_BYTES)
        return 0;
    write_trace("first.ttrace", 1, data, size);
    write_trace("second.ttrace", 2, data, size);
    const struct command *command = &commands[size % COUNT_OF(commands)];
    const char *words[MAX_WORDS] = {command->verb->name, "first.ttrace"};
    int count = 2;
    for (const char *const *option = command->options; *option; option++)
        words[count++] = *option;
    verb_main(command->verb, count, (char **)words);
    return 0;
}
