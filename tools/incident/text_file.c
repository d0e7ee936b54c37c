#include "incident/text_file.h"

#include "cli/message.h"
#include "core/base/words.h"

#include <errno.h>
#include <iconv.h>
#include <sys/param.h>

#define BLOCK_BYTES (256U << 10)
#define NO_DECODER ((iconv_t)-1)

struct text_file {
    struct input *input;
    struct text *error;
    iconv_t decoder;
    size_t raw_bytes, bytes;
    char raw[BLOCK_BYTES / 2];
    char text[MAX_LINE_BYTES + 3 * BLOCK_BYTES];
};

/* Half of a surrogate pair is left out. */
static void decode(struct text_file *file)
{
    char *in = file->raw, *out = file->text + file->bytes;
    size_t room = BLOCK_BYTES;
    while (iconv(file->decoder, &in, &file->raw_bytes, &out, &room) == (size_t)-1 &&
           errno == EILSEQ) {
        in += 2;
        file->raw_bytes -= 2;
    }
    memmove(file->raw, in, file->raw_bytes);
    file->bytes = (size_t)(out - file->text);
}

/* Adds about a block. False at the end of the input. */
static bool fill(struct text_file *file)
{
    for (size_t goal = file->bytes + BLOCK_BYTES; file->bytes < goal;) {
        bool plain = file->decoder == NO_DECODER;
        ssize_t count = input_read(
            file->input, plain ? file->text + file->bytes : file->raw + file->raw_bytes,
            plain ? goal - file->bytes : sizeof file->raw - file->raw_bytes, true, file->error);
        if (count <= 0)
            return false;
        *(plain ? &file->bytes : &file->raw_bytes) += (size_t)count;
        if (!plain)
            decode(file);
    }
    return true;
}

/* Where the last whole line between the two offsets ends, or 0. */
static size_t lines_end(const char *text, size_t from, size_t to)
{
    const char *last = memrchr(text + from, '\n', to - from);
    if (!last && to > from) /* a carriage return at the very end may have its line feed to come */
        last = memrchr(text + from, '\r', to - from - 1);
    return last ? (size_t)(last + 1 - text) : 0;
}

/* Returns how many bytes are done with. The first `searched` have no line end that is of use. */
static size_t scan_block(struct text_file *file, struct scan *scan, size_t searched, bool first)
{
    size_t whole = lines_end(file->text, searched, file->bytes);
    if (!whole) {
        file->text[file->bytes] = '\0';
        return scan_part_of_line(scan, file->text, file->bytes);
    }
    if (!first && whole > SCAN_LOOK_BACK_BYTES && scan_can_skip(scan, file->text, whole)) {
        size_t skipped = lines_end(file->text, 0, whole - SCAN_LOOK_BACK_BYTES);
        return skipped ? skipped : whole;
    }
    scan_lines(scan, file->text, whole);
    return whole;
}

static void scan_all(struct text_file *file, struct scan *scan)
{
    size_t searched = 0;
    for (bool first = true; fill(file) && !file->error->length; first = false) {
        size_t done = scan_block(file, scan, searched, first);
        file->bytes -= done;
        if (done)
            memmove(file->text, file->text + done, file->bytes);
        searched = done ? 0 : file->bytes - 1;
        if (file->bytes > MAX_LINE_BYTES && !file->error->length)
            text_add(file->error, "has a line of more than %s", bytes_words(MAX_LINE_BYTES).text);
        if (file->error->length)
            return;
    }
    scan_lines(scan, file->text, file->bytes);
}

bool has_byte_order_mark(const uint8_t *head, size_t bytes)
{
    return bytes >= 2 && (!memcmp(head, "\xff\xfe", 2) || !memcmp(head, "\xfe\xff", 2));
}

void text_file_scan(struct input *input, struct scan *scan, struct text *error)
{
    struct text_file *file = allocated(calloc(1, sizeof *file));
    file->input = input;
    file->error = error;
    const uint8_t *head;
    size_t head_bytes = input_peek(input, 2, &head);
    bool wide = has_byte_order_mark(head, head_bytes);
    file->decoder = wide ? iconv_open("UTF-8", "UTF-16") : NO_DECODER;
    if (wide && file->decoder == NO_DECODER)
        text_add(error, "is UTF-16, which this system's iconv cannot decode");
    else
        scan_all(file, scan);
    if (file->decoder != NO_DECODER)
        iconv_close(file->decoder);
    free(file);
}
