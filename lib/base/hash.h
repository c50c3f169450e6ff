/* Hashing, and an index that finds items of the caller's own array by their hash. */
#pragma once

#include "base/core.h"

/* 2^64 over the golden ratio: a product with it has well-mixed top bits. */
#define PF_GOLDEN UINT64_C(0x9e3779b97f4a7c15)

static inline uint64_t pf_hash_mix(uint64_t a, uint64_t b)
{
    pf_uint product = (pf_uint)(a ^ PF_GOLDEN) * (b ^ 0xd6e8feb86659fd93);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* The same on every machine and in every run, so it may order output or choose a colour. */
static inline uint64_t pf_hash(struct pf_slice text)
{
    const char *at = text.bytes, *end = at + text.size;
    uint64_t hash = text.size;
    if (text.size < 8) {
        while (at < end)
            hash = hash << 8 | (unsigned char)*at++;
        return pf_hash_mix(hash, 0);
    }
    /* The products are added, not chained, so that they run in parallel. The salt makes the sum
     * depend on their order. */
    for (uint64_t salt = hash; end - at > 16; at += 16, salt += PF_GOLDEN)
        hash += pf_hash_mix(pf_load64(at) ^ salt, pf_load64(at + 8) ^ salt);
    hash = pf_hash_mix(pf_load64(PF_MIN(at, end - 8)), hash);
    return pf_hash_mix(pf_load64(end - 8), hash);
}

/* Zeroed is empty; release with free(index.slots).
 *
 *     for (struct pf_probe probe = pf_probe(&index, hash); pf_probe_next(&probe);)
 *         if (same(items[probe.item], wanted))
 *             return probe.item;
 *     pf_index_add(&index, hash, count++);
 */
struct pf_index {
    struct pf_index_slot {
        uint32_t tag;
        uint32_t item; /* plus one; 0 in a free slot */
    } * slots;
    size_t capacity, count;
};

struct pf_probe {
    const struct pf_index *index;
    uint32_t tag, slot, item;
};

static inline struct pf_probe pf_probe(const struct pf_index *index, uint64_t hash)
{
    return (struct pf_probe){index, (uint32_t)hash, (uint32_t)hash, 0};
}

static inline bool pf_probe_next(struct pf_probe *probe)
{
    const struct pf_index *index = probe->index;
    while (index->count) {
        struct pf_index_slot slot = index->slots[probe->slot++ & (index->capacity - 1)];
        if (!slot.item)
            break;
        if (slot.tag == probe->tag) {
            probe->item = slot.item - 1;
            return true;
        }
    }
    return false;
}

void pf_index_add(struct pf_index *index, uint64_t hash, size_t item);
void pf_index_clear(struct pf_index *index);
