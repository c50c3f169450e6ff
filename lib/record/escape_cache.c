#include "record/escape_cache.h"

enum { MOST_BYTES = 2 << 20, MOST_ENTRIES = 16000 };

void pf_escape_cache_release(struct pf_escape_cache *cache)
{
    free(cache->offsets.slots);
    free(cache->escaped.bytes);
    free(cache->scratch.bytes);
}

uint32_t pf_escape_cache_add(struct pf_escape_cache *cache, const struct pf_atom *atom,
                             enum pf_type type)
{
    struct pf_buffer *escaped = &cache->escaped;
    if (escaped->size > MOST_BYTES || cache->offsets.count == MOST_ENTRIES) {
        pf_memo_clear(&cache->offsets);
        escaped->size = 0;
    }
    size_t offset = escaped->size;
    struct pf_value value =
        type == PF_PATH ? pf_path((const void *)atom) : pf_text((const void *)atom);
    pf_append_repeated(escaped, 0, sizeof(uint64_t));
    cache->escape(escaped, pf_value_slice(value, &cache->scratch));
    pf_store64(escaped->bytes + offset, escaped->size - offset - sizeof(uint64_t));
    return pf_memo_set(&cache->offsets, atom->serial, type, (uint32_t)offset);
}
