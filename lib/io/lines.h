/* A text file, line by line, whatever system saved it.
 *
 *     struct pf_lines lines = pf_lines_of(source);
 *     for (struct pf_slice line; pf_lines_next(&lines, &line);)
 *         ...
 *     pf_lines_release(&lines);
 */
#pragma once

#include "io/source.h"

#define PF_BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { PF_LINE_LIMIT = 64 << 20 };

struct pf_lines {
    uint64_t number;  /* of the line in hand, from 1 */
    bool is_too_long; /* reading stopped because the next line is past the limit */
    struct pf_buffer buffer;
    /* private */
    struct pf_source *source; /* NULL in a block */
    size_t taken;
    char terminator;
};

/* Lines end in LF or CRLF, or in CR if the file starts with no LF in sight. A byte order mark is
 * dropped. */
struct pf_lines pf_lines_of(struct pf_source *source);
void pf_lines_release(struct pf_lines *lines);

/* Moves the next lines, of about `size` bytes, to a `block` that gives them on any thread, with
 * their numbers. False if there are none. */
bool pf_lines_take_block(struct pf_lines *lines, size_t size, struct pf_lines *block);

/* Reads on, and returns the end of the next line; NULL if there is none. */
const char *pf_lines_refill(struct pf_lines *lines);

/* A line lasts until the next call. It is followed by a CR or LF, and then by a buffer's slack. */
static inline bool pf_lines_next(struct pf_lines *lines, struct pf_slice *line)
{
    const char *end = memchr(lines->buffer.bytes + lines->taken, lines->terminator,
                             lines->buffer.size - lines->taken);
    if (PF_UNLIKELY(!end) && !(end = pf_lines_refill(lines)))
        return false;
    const char *start = lines->buffer.bytes + lines->taken;
    lines->taken += (size_t)(end - start) + 1;
    lines->number++;
    while (end > start && end[-1] == '\r')
        end--;
    *line = (struct pf_slice){start, (size_t)(end - start)};
    return true;
}

/* For a reader that walks a block's `buffer` itself: the next line, or NULL if none ends at `at`.
 */
static inline const char *pf_after_line_end(const struct pf_lines *block, const char *at)
{
    at += *at == '\r' && block->terminator == '\n';
    return *at == block->terminator ? at + 1 : NULL;
}

static inline bool pf_is_blank(char byte)
{
    return byte == ' ' || byte == '\t';
}

static inline struct pf_slice pf_without_blanks(struct pf_slice text)
{
    while (text.size && pf_is_blank(text.bytes[0]))
        text = pf_slice_from(text, 1);
    while (text.size && pf_is_blank(text.bytes[text.size - 1]))
        text.size--;
    return text;
}
