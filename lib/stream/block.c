#include "stream/block.h"

#include <endian.h>

#include "base/vector.h"

/* An escape is the distance from the newline before, as a byte above 0x0a. The byte 0xff marks no
 * newline, and only moves on. */
enum { ESCAPED_NEWLINE = 0x0b, NO_DISTANCE = 0x0b, MOVE_ON = 0xff, REACH = MOVE_ON - NO_DISTANCE };

enum { TOP_BIT = 0x80, FIRST_ROW = ' ' };

static void append_digits(struct pf_buffer *out, uint64_t number, size_t count)
{
    for (; count--; number >>= 7)
        pf_append_byte(out, (char)(number | TOP_BIT));
}

static uint64_t take_digits(const char **at, size_t count)
{
    uint64_t number = 0;
    for (size_t i = 0; i < count; i++)
        number |= (uint64_t)(*(*at)++ & 0x7f) << 7 * i;
    return number;
}

void pf_append_block_header(struct pf_buffer *out, struct pf_block_header header)
{
    pf_append_string(out, PF_STREAM_MAGIC);
    pf_append_byte(out, PF_STREAM_VERSION);
    append_digits(out, header.flags, 1);
    append_digits(out, header.records_before, 7);
    append_digits(out, header.count, 4);
    append_digits(out, header.stride, 1);
    append_digits(out, header.escapes_size, 5);
    append_digits(out, header.batch_size, 5);
}

bool pf_read_block_header(const char *bytes, struct pf_block_header *header)
{
    const char *at = bytes + PF_MAGIC_SIZE + 1;
    for (const char *digit = at; digit < bytes + PF_BLOCK_HEADER_SIZE; digit++)
        if (!(*digit & TOP_BIT))
            return false;
    header->flags = (unsigned)take_digits(&at, 1);
    header->records_before = take_digits(&at, 7);
    header->count = take_digits(&at, 4);
    header->stride = take_digits(&at, 1);
    header->escapes_size = take_digits(&at, 5);
    header->batch_size = take_digits(&at, 5);
    return bytes[PF_MAGIC_SIZE] == PF_STREAM_VERSION && header->flags < 2 * PF_BLOCK_MARKS &&
           header->batch_size <= PF_BATCH_LIMIT && header->escapes_size <= header->batch_size + 2 &&
           (header->count ? header->stride >= PF_ROW_LEAD : !header->batch_size) &&
           header->count * header->stride <= header->batch_size;
}

PF_INLINE uint64_t newlines_in_64(const char *at)
{
    uint64_t found = 0;
    PF_UNROLL
    for (size_t i = 0; i < 64; i += PF_VECTOR_SIZE)
        found |= (uint64_t)pf_mask(pf_load_vector(at + i) == '\n') << i;
    return found;
}

/* The slack after a batch is zeroed. */
static void append_escapes(struct pf_buffer *out, const struct pf_batch *batch)
{
    size_t last = 0;
    for (size_t offset = 0; offset < batch->size; offset += 64) {
        for (uint64_t found = newlines_in_64(batch->bytes + offset); found; found &= found - 1) {
            size_t at = offset + (size_t)__builtin_ctzll(found);
            for (; at - last >= REACH; last += REACH)
                pf_append_byte(out, (char)MOVE_ON);
            pf_append_byte(out, (char)(NO_DISTANCE + at - last));
            last = at;
        }
    }
}

PF_INLINE bool replace(char *bytes, size_t size, struct pf_slice escapes, char old, char new)
{
    bool fits = true;
    for (size_t i = 0, at = 0; i < escapes.size; i++) {
        unsigned char escape = (unsigned char)escapes.bytes[i];
        at += (unsigned char)(escape - NO_DISTANCE);
        if (escape == MOVE_ON || at >= size)
            continue;
        fits &= bytes[at] == old;
        bytes[at] = new;
    }
    return fits;
}

/* A newline, and the low bits of the row's number. */
PF_INLINE uint16_t lead_of(size_t row)
{
    return htole16((uint16_t)(row << 8 | TOP_BIT << 8 | '\n'));
}

void pf_encode_block(struct pf_buffer *out, const struct pf_batch *batch)
{
    size_t start = out->size, stride = batch->columns->stride;
    append_escapes(out, batch);
    /* There is always one, so that a reader can tell the header's pad from a batch's first byte. */
    do
        pf_append_byte(out, (char)MOVE_ON);
    while ((out->size - start) % 2);
    size_t escapes_size = out->size - start;
    pf_append(out, (struct pf_slice){batch->bytes, batch->size});

    char *bytes = out->bytes + start + escapes_size;
    replace(bytes, batch->size, (struct pf_slice){out->bytes + start, escapes_size}, '\n',
            ESCAPED_NEWLINE);
    char *rows = bytes + batch->size - batch->count * stride;
    size_t count = pf_batch_is_marks(batch) ? 0 : batch->count;
    PF_UNROLL
    for (size_t row = 0; row < count; row++)
        memcpy(rows + row * stride, &(uint16_t){lead_of(row)}, PF_ROW_LEAD);
    if (count)
        *rows = FIRST_ROW;
}

size_t pf_take_block_rows(char *rows, size_t stride, size_t most)
{
    size_t row = 0;
    if (!most || *rows != FIRST_ROW)
        return 0;
    *rows = '\n';
    for (; row < most && memcmp(rows, &(uint16_t){lead_of(row)}, PF_ROW_LEAD) == 0;
         row++, rows += stride)
        memset(rows, 0, PF_ROW_LEAD);
    return row;
}

bool pf_unescape_block(struct pf_batch *batch, struct pf_slice escapes)
{
    return replace(batch->bytes, batch->size, escapes, ESCAPED_NEWLINE, '\n');
}
