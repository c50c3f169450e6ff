/* What the sorter sorts, and in which order. */
#pragma once

#include "base/core.h"

struct pf_key {
    uint64_t major, middle, minor;
};

struct pf_item {
    struct pf_key key;
    struct pf_slice payload; /* with a buffer's slack */
};

/* Orders the payloads of items with equal keys, like memcmp(). Without one, and where it gives 0,
 * items keep the order in which they were added. */
typedef int pf_tie_breaker(struct pf_slice a, struct pf_slice b);

/* A key word in the order of a signed number, and back. */
static inline uint64_t pf_key_word(int64_t number)
{
    return (uint64_t)number ^ UINT64_C(1) << 63;
}

static inline int64_t pf_key_number(uint64_t word)
{
    return (int64_t)(word ^ UINT64_C(1) << 63);
}

/* The two words that decide nearly every comparison, as one number, to compare without a branch. */
static inline pf_uint pf_key_front(const struct pf_key *key)
{
    return (pf_uint)key->major << 64 | key->middle;
}

static inline int pf_item_compare(const struct pf_item *a, const struct pf_item *b,
                                  pf_tie_breaker *break_tie)
{
    if (pf_key_front(&a->key) != pf_key_front(&b->key))
        return pf_key_front(&a->key) < pf_key_front(&b->key) ? -1 : 1;
    if (a->key.minor != b->key.minor)
        return a->key.minor < b->key.minor ? -1 : 1;
    return break_tie ? break_tie(a->payload, b->payload) : 0;
}
