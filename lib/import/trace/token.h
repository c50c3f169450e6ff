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

PF_INLINE pf_verdicts pf_non_digits(const char *at)
{
    return (pf_verdicts)(pf_load_vector(at) + (0x80 - '0')) > INT8_MIN + 9;
}

/* The JSON number at `start`; its size is 0 if there is none. */
PF_INLINE struct pf_token pf_number_token(const char *start)
{
    uint64_t ends = pf_where_in_two(pf_non_digits(start), pf_non_digits(start + PF_VECTOR_SIZE)) |
                    UINT64_C(3) << 32;
    unsigned whole = (unsigned)__builtin_ctzll(ends), size = whole;
    if (start[whole] == '.')
        size = (unsigned)__builtin_ctzll(ends & (ends - 1));
    bool has_leading_zero = *start == '0' && whole > 1;
    if (PF_UNLIKELY(!whole || size >= 32 || size == whole + 1 || has_leading_zero ||
                    (start[size] | 0x20) == 'e'))
        return (struct pf_token){start, pf_number_size(start), PF_TOKEN_NUMBER, 0};
    return (struct pf_token){start, size, PF_TOKEN_NUMBER, (uint16_t)whole};
}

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

/* As `whole`, but for a number in quotes too. */
PF_INLINE unsigned pf_token_whole(const struct pf_token *token)
{
    if (PF_LIKELY(token->whole))
        return token->whole;
    struct pf_token unquoted = pf_number_token(token->bytes);
    return unquoted.size == token->size ? unquoted.whole : 0;
}

/* Reads up to 19 digits, quoted or not. */
PF_INLINE bool pf_token_count(const struct pf_token *token, uint64_t *count)
{
    unsigned whole = pf_token_whole(token);
    if (whole != token->size || whole - 1 >= 19)
        return false;
    *count = pf_digits(token->bytes, whole);
    return true;
}
