/* Numbers as digits of six bits, the lowest first; 0x40 marks each digit but the last. They are
 * ASCII, so the same bytes serve in a spill and as a text field. */
#pragma once

#include "base/varint.h"

enum { PF_DIGIT_BITS = 6, PF_MORE_DIGITS = 0x40, PF_MOST_BASE64_DIGITS = 22 };

PF_INLINE void pf_append_base64(struct pf_buffer *buffer, pf_int number)
{
    char *start = pf_buffer_room(buffer, PF_MOST_BASE64_DIGITS), *at = start;
    pf_uint folded = pf_wide_zigzag(number);
    for (; folded >= PF_MORE_DIGITS; folded >>= PF_DIGIT_BITS)
        *at++ = (char)(folded % PF_MORE_DIGITS | PF_MORE_DIGITS);
    *at++ = (char)folded;
    buffer->size += (size_t)(at - start);
}

/* Takes a number off the front. Where there is none, it gives 0 and leaves `bytes` NULL. */
PF_INLINE pf_int pf_take_base64(struct pf_slice *text)
{
    pf_uint folded = 0;
    for (size_t i = 0; i < text->size && i < PF_MOST_BASE64_DIGITS; i++) {
        unsigned digit = (unsigned char)text->bytes[i];
        folded |= (pf_uint)(digit % PF_MORE_DIGITS) << PF_DIGIT_BITS * i;
        if (digit < PF_MORE_DIGITS) {
            *text = pf_slice_from(*text, i + 1);
            return pf_wide_unzigzag(folded);
        }
    }
    *text = (struct pf_slice){0};
    return 0;
}

/* Swapped, as round numbers end in zeros. */
static inline void pf_append_real_base64(struct pf_buffer *buffer, double real)
{
    pf_append_base64(buffer, __builtin_bswap64(pf_real_bits(real)));
}

static inline double pf_take_real_base64(struct pf_slice *text)
{
    return pf_real_of_bits(__builtin_bswap64((uint64_t)pf_take_base64(text)));
}
