/* Any text as the agent's options, and as a time on the tool's command line. */
#include "cli/moment.h"
#include "core/format/schema.h"
#include "fuzz/fuzz.h"
#include "jvm/settings.h"

#include <stdlib.h>

static void parse_options(const char *text)
{
    static struct options options;
    char buffer[512];
    struct text error = text_over(buffer, sizeof buffer);
    bool parsed = options_parse(text, &options, &error);
    if (parsed == (error.length > 0))
        abort(); /* a refusal names its cause, and nothing else does */
    if (parsed && (!*options.file || !options.depth || options.depth > MAX_DEPTH ||
                   options.warn_percent > 100 || !options.keep || !options.max_bytes))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = fuzz_text(data, size);
    parse_options(text);
    static struct settings settings;
    if (settings_parse(&settings, "keep=9", (const char *[]){text, NULL}))
        settings_anchor_paths(&settings);
    struct moment moment;
    if (moment_parse("--since", text, &moment))
        moment_resolve(&moment, (uint64_t)size << (size % 64), size);
    free(text);
    return 0;
}
