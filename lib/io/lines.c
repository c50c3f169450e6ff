#include "io/lines.h"

enum { READ_SIZE = 64 * 1024 };

struct pf_lines pf_lines_of(struct pf_source *source)
{
    struct pf_slice start = pf_source_peek(source, READ_SIZE);
    bool has_only_cr =
        !memchr(start.bytes, '\n', start.size) && memchr(start.bytes, '\r', start.size);
    if (pf_slice_starts(start, PF_BYTE_ORDER_MARK))
        pf_source_skip(source, strlen(PF_BYTE_ORDER_MARK));
    struct pf_lines lines = {.source = source, .terminator = has_only_cr ? '\r' : '\n'};
    pf_buffer_room(&lines.buffer, READ_SIZE);
    return lines;
}

void pf_lines_release(struct pf_lines *lines)
{
    free(lines->buffer.bytes);
}

const char *pf_lines_refill(struct pf_lines *lines)
{
    struct pf_buffer *buffer = &lines->buffer;
    pf_buffer_drop(buffer, lines->taken);
    lines->taken = 0;
    while (buffer->size <= PF_LINE_LIMIT) {
        char *fresh = pf_buffer_room(buffer, READ_SIZE);
        size_t got = pf_source_read(lines->source, fresh, READ_SIZE);
        /* The last line needs no terminator, unless the rest of it is known to be lost. */
        if (!got && (!buffer->size || pf_source_problem(lines->source)))
            return NULL;
        if (!got)
            fresh[got++] = lines->terminator;
        buffer->size += got;
        memset(fresh + got, 0, PF_SLACK);
        const char *end = memchr(fresh, lines->terminator, got);
        if (end)
            return end;
    }
    lines->is_too_long = true;
    return NULL;
}
