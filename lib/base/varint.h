/* LEB128 numbers that never hold a newline byte: where the last byte would be 0x0a, the number is
 * spelled one byte longer, 0x8a 0x00. Both directions touch up to eight bytes past the number,
 * which a pf_buffer's slack allows. */
#pragma once

#include "base/buffer.h"

enum { PF_VARINT_MAX = 20 };

#define PF_VARINT_MORE UINT64_C(0x8080808080808080)

char *pf_put_wide_varint(char *to, pf_uint number);
const char *pf_get_wide_varint(const char *from, pf_uint *number);

PF_INLINE char *pf_put_varint(char *to, uint64_t number)
{
    if (PF_UNLIKELY(number >> 56))
        return pf_put_wide_varint(to, number);
    /* No branch on the length, which cannot be predicted. */
    unsigned last = (unsigned)(63 - __builtin_clzll(number | 1)) * 37 >> 8;
    uint64_t word = (number & 0xfffffff) | (number >> 28 << 32);
    word = (word & 0x00003fff00003fff) | (word & 0x0fffc0000fffc000) << 2;
    word += word & 0x3f803f803f803f80;
    if (PF_UNLIKELY(word >> 8 * last == '\n'))
        return pf_put_wide_varint(to, number);
    pf_store64(to, word | (PF_VARINT_MORE & ((UINT64_C(1) << 8 * last) - 1)));
    return to + last + 1;
}

PF_INLINE uint64_t pf_get_varint(const char **from)
{
    uint64_t word = pf_load64(*from), ends = ~word & PF_VARINT_MORE;
    if (PF_UNLIKELY(!ends)) {
        pf_uint number;
        *from = pf_get_wide_varint(*from, &number);
        return (uint64_t)number;
    }
    *from += __builtin_ctzll(ends) / 8 + 1;
    word &= ends ^ (ends - 1);
    word = (word & 0x007f007f007f007f) | (word & 0x7f007f007f007f00) >> 1;
    word = (word & 0x00003fff00003fff) | (word & 0x3fff00003fff0000) >> 2;
    return (word & 0xfffffff) | (word >> 32 << 28);
}

/* The same encoding, quicker for a number that is nearly always small. */
PF_INLINE char *pf_put_small_varint(char *to, uint64_t number)
{
    if (PF_UNLIKELY(number >= 0x80))
        return pf_put_varint(to, number);
    bool newline = number == '\n';
    to[0] = (char)(newline ? 0x8a : number);
    to[1] = 0;
    return to + 1 + newline;
}

PF_INLINE uint64_t pf_get_small_varint(const char **from)
{
    if (PF_UNLIKELY(**from & 0x80))
        return pf_get_varint(from);
    return (unsigned char)*(*from)++;
}

/* And for one that nearly always fits two bytes. */
PF_INLINE char *pf_put_short_varint(char *to, uint64_t number)
{
    if (PF_UNLIKELY(number >> 14 || number >> 7 == '\n'))
        return pf_put_wide_varint(to, number);
    uint64_t is_long = (number >= 0x80) | (number == '\n');
    pf_store64(to, (number + (number & 0x3f80)) | is_long << 7);
    return to + 1 + is_long;
}

PF_INLINE uint64_t pf_get_short_varint(const char **from)
{
    uint64_t word = pf_load64(*from), is_long = word >> 7 & 1;
    if (PF_UNLIKELY((word & 0x8080) == 0x8080))
        return pf_get_varint(from);
    *from += 1 + is_long;
    return (word & 0x7f) | (word >> 1 & 0x3f80 & -is_long);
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
