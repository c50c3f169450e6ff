/* A block is a batch as it lies in a stream, where each row is a line: a header, the places where
 * the batch held newlines, and then the batch with those replaced. docs/stream.md specifies it. */
#pragma once

#include "record/batch.h"

#define PF_STREAM_MAGIC "\x7fPF"

enum { PF_STREAM_VERSION = 2, PF_MAGIC_SIZE = 3, PF_BLOCK_HEADER_SIZE = 27 };

/* Follows a header that no newline precedes, to keep the size even. No escape is this byte. */
enum { PF_BLOCK_PAD = 0 };

enum pf_block_flag {
    PF_BLOCK_STANDALONE = 1, /* every line of this stream is a block */
    PF_BLOCK_FIRST = 2,
    PF_BLOCK_LAST = 4,
    PF_BLOCK_MARKS = 8, /* its rows take no lines of their own */
};

struct pf_block_header {
    unsigned flags;
    uint64_t records_before;
    size_t count, stride, escapes_size, batch_size;
};

void pf_append_block_header(struct pf_buffer *out, struct pf_block_header header);
/* Takes the bytes from the magic on. False if they are no header of this version. */
bool pf_read_block_header(const char *bytes, struct pf_block_header *header);

/* Appends what follows the header: an even number of bytes. */
void pf_encode_block(struct pf_buffer *out, const struct pf_batch *batch);

/* How many of the first `most` rows are whole lines, in order. It zeroes their newlines. */
size_t pf_take_block_rows(char *rows, size_t stride, size_t most);

/* Puts the newlines back, up to the end of a batch that may be cut short. False if they do not fit.
 */
bool pf_unescape_block(struct pf_batch *batch, struct pf_slice escapes);
