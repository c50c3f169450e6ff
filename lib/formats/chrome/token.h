/* A value lifted out of an event. A buffer's slack follows its text. */
#pragma once

#include "base/digits.h"
#include "base/number.h"
#include "base/vector.h"

enum pf_token_type {
    PF_TOKEN_STRING, /* with its escapes undone */
    PF_TOKEN_NUMBER,
    PF_TOKEN_JSON, /* compact: an array, an object, true, false or null */
};

struct pf_token {
    const char *bytes;
    uint32_t size;
    uint16_t type;
    /* The digits before the point of a short number with neither sign nor exponent; else 0. */
    uint16_t whole;
};

static inline struct pf_slice pf_token_slice(const struct pf_token *token)
{
    return (struct pf_slice){token->bytes, token->size};
}

static inline bool pf_token_is_null(const struct pf_token *token)
{
    return token->type == PF_TOKEN_JSON && token->bytes[0] == 'n';
}

/* The size of the JSON number at `start`; 0 if there is none. */
uint32_t pf_number_size(const char *start);

/* The value of 1 to 19 digits. */
PF_INLINE uint64_t pf_digits(const char *at, unsigned count)
{
    if (count <= 8)
        return pf_digits_value(pf_load64(at), count);
    uint64_t last = pf_digits_value(pf_load64(at + count - 8), 8);
    if (PF_LIKELY(count <= 16))
        return pf_digits_value(pf_load64(at), count - 8) * 100000000 + last;
    return (pf_digits_value(pf_load64(at), count - 16) * 100000000 +
            pf_digits_value(pf_load64(at + count - 16), 8)) *
               100000000 +
           last;
}

PF_INLINE pf_comparison pf_are_digits(const char *at)
{
    return (pf_comparison)(pf_load_vector(at) + (0x7f - '9')) > INT8_MAX - 10;
}

/* The size of a number that has `whole` set, if one is at `start`; else 0. */
PF_INLINE size_t pf_short_number_size(const char *start, size_t *whole)
{
    uint64_t ends = ~(uint64_t)PF_STRIP_MASK(pf_are_digits, start);
    size_t size = *whole = (unsigned)__builtin_ctzll(ends);
    if (PF_UNLIKELY(!size) || (PF_UNLIKELY(*start == '0') && size > 1))
        return 0;
    if (start[size] == '.' && (size = (unsigned)__builtin_ctzll(ends & (ends - 1))) == *whole + 1)
        return 0;
    return PF_UNLIKELY(size >= PF_STRIP_SIZE || (start[size] | 0x20) == 'e') ? 0 : size;
}

/* The JSON number at `start`; its size is 0 if there is none. */
PF_INLINE struct pf_token pf_number_token(const char *start)
{
    size_t whole, size = pf_short_number_size(start, &whole);
    if (PF_UNLIKELY(!size))
        return (struct pf_token){start, pf_number_size(start), PF_TOKEN_NUMBER, 0};
    return (struct pf_token){start, (uint32_t)size, PF_TOKEN_NUMBER, (uint16_t)whole};
}

unsigned pf_quoted_whole(const struct pf_token *token);

/* As `whole`, but for a number in quotes too. */
PF_INLINE unsigned pf_token_whole(const struct pf_token *token)
{
    return PF_LIKELY(token->whole) ? token->whole : pf_quoted_whole(token);
}

/* Reads up to 19 digits, quoted or not. */
PF_INLINE bool pf_token_count(const struct pf_token *token, uint64_t *count)
{
    unsigned whole = pf_token_whole(token);
    if (whole != token->size || whole - 1 >= PF_MOST_DIGITS)
        return false;
    *count = pf_digits(token->bytes, whole);
    return true;
}
