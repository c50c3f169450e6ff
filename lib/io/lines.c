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
    if (!lines->source)
        return NULL;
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

static size_t count_of(char wanted, struct pf_slice text)
{
    size_t count = 0;
    for (size_t at = 0; at < text.size; at += UINT8_MAX) {
        uint8_t few = 0; /* narrow, so that the compiler counts a vector at a time */
        for (size_t i = at, end = PF_MIN(at + UINT8_MAX, text.size); i < end; i++)
            few = (uint8_t)(few + (text.bytes[i] == wanted));
        count += few;
    }
    return count;
}

bool pf_lines_take_block(struct pf_lines *lines, size_t size, struct pf_lines *block)
{
    *block = (struct pf_lines){.number = lines->number, .terminator = lines->terminator};
    while (block->buffer.size < size && !lines->is_too_long) {
        struct pf_slice rest = pf_slice_from(pf_buffer_slice(&lines->buffer), lines->taken);
        const char *last = memrchr(rest.bytes, lines->terminator, rest.size);
        if (!last && !pf_lines_refill(lines))
            break;
        rest.size = last ? (size_t)(last + 1 - rest.bytes) : 0;
        pf_buffer_room(&block->buffer, size - block->buffer.size);
        pf_append(&block->buffer, rest);
        lines->taken += rest.size;
    }
    if (block->buffer.size)
        lines->number += count_of(lines->terminator, pf_buffer_padded(&block->buffer));
    return block->buffer.size;
}
