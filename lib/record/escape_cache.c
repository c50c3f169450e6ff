#include "record/escape_cache.h"

enum { STORE_BUDGET = 2 << 20 };

void pf_escape_cache_release(struct pf_escape_cache *speller)
{
    free(speller->store.bytes);
    free(speller->scratch.bytes);
}

void pf_spell_anew(struct pf_escape_cache *speller, struct pf_buffer *out, const void *atom,
                   uint64_t key)
{
    struct pf_buffer *store = &speller->store;
    if (store->size > STORE_BUDGET) {
        memset(speller->spellings, 0, sizeof speller->spellings);
        store->size = 0;
    }
    size_t start = out->size;
    speller->escape(out,
                    pf_value_slice(key % 2 ? pf_path(atom) : pf_text(atom), &speller->scratch));
    struct pf_slice text = pf_slice_from(pf_buffer_slice(out), start);
    if (text.size > STORE_BUDGET)
        return;
    *pf_spelling_slot(speller, key) =
        (struct pf_spelling){key, (uint32_t)store->size, (uint32_t)text.size};
    pf_append(store, text);
}
