/* Numbers of varying size, as docs/stream.md specifies them. Reading and writing touch up to eight
 * bytes past the number, which a pf_buffer's slack allows.
 *
 * The trailing zero bits of the first byte count the bytes that follow, and the rest is the number,
 * lowest bits first. One that is too large for that is wide: a zero byte and then LEB128. */
#pragma once

#include "base/buffer.h"

enum { PF_VARINT_MAX = 20 };

char *pf_put_wide_varint(char *to, pf_uint number);
/* Reads either form. */
const char *pf_get_wide_varint(const char *from, pf_uint *number);

extern const uint8_t pf_varint_sizes[64]; /* by the number's highest bit, less one */
extern const uint64_t pf_varint_masks[8]; /* by the size, less one */

PF_INLINE char *pf_put_varint(char *to, uint64_t number)
{
    if (PF_UNLIKELY(number >> 56))
        return pf_put_wide_varint(to, number);
    uint64_t word = 2 * number + 1;
    unsigned more = pf_varint_sizes[63U ^ (unsigned)__builtin_clzll(word)];
    pf_store64(to, word << more);
    return to + more + 1;
}

PF_INLINE uint64_t pf_get_varint(const char **from)
{
    uint64_t word = pf_load64(*from);
    if (PF_UNLIKELY(!(uint8_t)word)) {
        pf_uint number;
        *from = pf_get_wide_varint(*from, &number);
        return (uint64_t)number;
    }
    uint64_t more = (unsigned)__builtin_ctzll(word);
    *from += more + 1;
    return (word & pf_varint_masks[more]) >> 1 >> more;
}

static inline void pf_append_varint(struct pf_buffer *buffer, pf_uint number)
{
    char *at = pf_buffer_room(buffer, PF_VARINT_MAX);
    char *end = number >> 64 ? pf_put_wide_varint(at, number) : pf_put_varint(at, (uint64_t)number);
    buffer->size += (size_t)(end - at);
}

/* Takes a number that pf_append_varint() wrote off the front of `bytes`. */
static inline uint64_t pf_take_varint(struct pf_slice *bytes)
{
    const char *at = bytes->bytes;
    uint64_t number = pf_get_varint(&at);
    *bytes = pf_slice_from(*bytes, (size_t)(at - bytes->bytes));
    return number;
}

/* Folds the sign into the lowest bit, so that small negative numbers stay short. */
static inline uint64_t pf_zigzag(uint64_t number)
{
    return number << 1 ^ -(number >> 63);
}

static inline uint64_t pf_unzigzag(uint64_t number)
{
    return number >> 1 ^ -(number & 1);
}

static inline pf_uint pf_wide_zigzag(pf_int number)
{
    return (pf_uint)number << 1 ^ -(pf_uint)(number < 0);
}

static inline pf_int pf_wide_unzigzag(pf_uint number)
{
    return (pf_int)(number >> 1 ^ -(number & 1));
}
