/* A value lifted out of an event. At least PF_VECTOR_SIZE readable bytes follow its text. */
#pragma once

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
    /* The digits before the point of a plain number, and 0 for anything else. A plain number has
     * neither sign nor exponent, and at most 19 digits, so it fits 64 bits. */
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

PF_INLINE size_t pf_count_digits(const char *at)
{
    for (size_t count = 0;; count += PF_VECTOR_SIZE) {
        unsigned others = pf_where((pf_vector)(pf_load_vector(at + count) - '0') > 9);
        if (others)
            return count + (size_t)__builtin_ctz(others);
    }
}

/* The JSON number at `start`; its size is 0 if there is none. */
PF_INLINE struct pf_token pf_number_token(const char *start)
{
    const struct pf_token none = {start, 0, PF_TOKEN_NUMBER, 0};
    const char *at = start;
    bool is_plain = true;
    if (PF_UNLIKELY(*at == '-')) {
        at++;
        is_plain = false;
    }
    size_t whole = pf_count_digits(at), fraction = 0;
    if (PF_UNLIKELY((whole == 0) | ((whole > 1) & (*at == '0'))))
        return none;
    at += whole;
    if (*at == '.') {
        fraction = pf_count_digits(++at);
        if (PF_UNLIKELY(!fraction))
            return none;
        at += fraction;
    }
    if (PF_UNLIKELY((*at | 0x20) == 'e')) {
        at += 1 + (at[1] == '-' || at[1] == '+');
        if (!pf_is_digit(*at))
            return none;
        at += pf_count_digits(at);
        is_plain = false;
    }
    is_plain &= whole + fraction <= 19;
    return (struct pf_token){start, (uint32_t)(at - start), PF_TOKEN_NUMBER,
                             is_plain ? (uint16_t)whole : 0};
}

/* The value of one to eight digits, without a branch. */
PF_INLINE uint64_t pf_few_digits(const char *at, size_t count)
{
    uint64_t word = pf_load64(at) << (64 - 8 * count) & 0x0f0f0f0f0f0f0f0f;
    word = (word * (1 + (10 << 8)) >> 8) & 0x00ff00ff00ff00ff;
    word = (word * (1 + (100 << 16)) >> 16) & 0x0000ffff0000ffff;
    return word * (1 + (UINT64_C(10000) << 32)) >> 32;
}

PF_INLINE uint64_t pf_digits(const char *at, size_t count)
{
    size_t first = (count - 1) % 8 + 1;
    uint64_t value = pf_few_digits(at, first);
    for (size_t done = first; done < count; done += 8)
        value = value * 100000000 + pf_few_digits(at + done, 8);
    return value;
}

/* Reads a plain number, quoted or not, as digits / 10^decimals. */
PF_INLINE bool pf_token_plain(const struct pf_token *token, uint64_t *digits, size_t *decimals)
{
    size_t whole = token->whole;
    if (PF_UNLIKELY(!whole)) {
        struct pf_token unquoted = pf_number_token(token->bytes);
        whole = unquoted.whole;
        if (!whole || unquoted.size != token->size)
            return false;
    }
    *digits = pf_digits(token->bytes, whole);
    *decimals = 0;
    if (whole < token->size) {
        *decimals = token->size - whole - 1;
        *digits =
            *digits * pf_powers_of_ten[*decimals] + pf_digits(token->bytes + whole + 1, *decimals);
    }
    return true;
}
