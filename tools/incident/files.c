#include "incident/files.h"

#include "incident/jfr_tool.h"
#include "incident/text_file.h"
#include "read/foreign.h"

#include <sys/param.h>

/* Random bytes have ten times as many. */
#define MAX_CONTROL_PERCENT 1

static bool is_recording(const uint8_t *head, size_t bytes)
{
    return bytes >= sizeof JFR_MAGIC && !memcmp(head, JFR_MAGIC, sizeof JFR_MAGIC);
}

/* NULs do not count, as UTF-16 is full of them. */
static bool is_text(const uint8_t *head, size_t bytes)
{
    size_t controls = 0, others = 0;
    for (size_t i = 0; i < bytes; i++) {
        controls +=
            head[i] && head[i] < ' ' && (head[i] < '\b' || head[i] > '\r') && head[i] != 033;
        others += head[i] != 0;
    }
    return others && controls * 100 <= others * MAX_CONTROL_PERCENT;
}

/* A trace may be a FIFO that is written slowly, so its first bytes must do. One that is damaged at
 * its beginning has a frame further on. */
bool input_is_incident(struct input *input)
{
    const size_t magic_bytes = strlen(ZSTD_MAGIC);
    const uint8_t *head;
    size_t bytes = input_peek(input, magic_bytes, &head);
    if (bytes < magic_bytes || !memcmp(head, ZSTD_MAGIC, magic_bytes))
        return false;
    bytes = input_peek(input, INPUT_PEEK_BYTES, &head);
    if (is_recording(head, bytes) || has_byte_order_mark(head, bytes))
        return true;
    return !foreign_describe(head, MIN(bytes, FOREIGN_HEAD_BYTES)) &&
           !memmem(head, bytes, ZSTD_MAGIC, magic_bytes) && is_text(head, bytes);
}

enum file_finding incidents_read(struct incidents *incidents, struct input *input, const char *name,
                                 struct text *error)
{
    const uint8_t *head;
    size_t bytes = input_peek(input, INPUT_PEEK_BYTES, &head);
    struct scan *scan = scan_open(incidents, name, error);
    if (is_recording(head, bytes))
        jfr_tool_scan(input, scan, &incidents->table, error);
    else
        text_file_scan(input, scan, error);
    struct incident *last = scan_close(scan);
    if (error->length)
        return FILE_REFUSED;
    if (!last) {
        text_add(error, "%s",
                 input_gzip_broken(input) ? FOREIGN_BROKEN_GZIP
                                          : foreign_describe_text(head, bytes));
        return FILE_IRRELEVANT;
    }
    last->ends_a_file = true;
    last->cut_snapshots += input_gzip_broken(input);
    return FILE_READ;
}
