/* Whole numbers read eight digits at a time, for readers whose input is little else. They look up
 * to eight bytes past the number, which a pf_buffer's slack allows. */
#pragma once

#include "base/number.h"

enum { PF_MOST_DIGITS = 19 }; /* that always fit 64 bits */

/* How many of a word's first bytes are digits. */
PF_INLINE unsigned pf_leading_digits(uint64_t word)
{
    uint64_t values = word ^ 0x3030303030303030;
    uint64_t others = ((values + 0x7676767676767676) | values) & 0x8080808080808080;
    return others ? (unsigned)__builtin_ctzll(others) / 8 : 8;
}

/* The number in a word's first `count` bytes, which are 1 to 8 digits. */
PF_INLINE uint64_t pf_digits_value(uint64_t word, unsigned count)
{
    word = (word & 0x0f0f0f0f0f0f0f0f) << (64 - 8 * count);
    word = (word * (10 << 8 | 1)) >> 8 & 0x00ff00ff00ff00ff;
    word = (word * (100 << 16 | 1)) >> 16 & 0x0000ffff0000ffff;
    return (word * (UINT64_C(10000) << 32 | 1)) >> 32;
}

/* Reads the digits at `*at`, and moves past them. False if there are none, or too many. */
PF_INLINE bool pf_take_decimal(const char **at, uint64_t *number)
{
    uint64_t word = pf_load64(*at);
    unsigned count = pf_leading_digits(word), total = count;
    if (PF_UNLIKELY(!count))
        return false;
    *number = pf_digits_value(word, count);
    while (count == 8 && total <= PF_MOST_DIGITS) {
        word = pf_load64(*at + total);
        count = pf_leading_digits(word);
        if (count)
            *number = *number * pf_powers_of_ten[count] + pf_digits_value(word, count);
        total += count;
    }
    *at += total;
    return total <= PF_MOST_DIGITS;
}
