/* Writes values as text, quickly: a text or path is escaped once, and copied after that. */
#pragma once

#include "base/number.h"
#include "model/value.h"

enum { PF_SPELLINGS = 4096 };

/* Set `escape`; the rest starts zeroed. */
struct pf_speller {
    void (*escape)(struct pf_buffer *buffer, struct pf_slice text);
    struct pf_spelling {
        uint64_t key;
        uint32_t offset, size;
    } spellings[PF_SPELLINGS];
    struct pf_buffer store, scratch;
};

void pf_speller_release(struct pf_speller *speller);

/* The serials of different pools differ only in their high bits. */
static inline struct pf_spelling *pf_spelling_slot(struct pf_speller *speller, uint64_t key)
{
    return &speller->spellings[(key - 1021 * (key >> 29)) % PF_SPELLINGS];
}

void pf_spell_anew(struct pf_speller *speller, struct pf_buffer *out, struct pf_value value,
                   uint64_t key);

/* As pf_append_value(), with texts and paths escaped. */
PF_INLINE void pf_spell(struct pf_speller *speller, struct pf_buffer *out, struct pf_value value)
{
    if (value.type == PF_INTEGER) {
        pf_append_integer(out, value.integer);
    } else if (value.type == PF_TIME) {
        pf_append_microseconds(out, value.integer);
    } else if (value.type == PF_REAL) {
        pf_append_real(out, value.real);
    } else if (value.type != PF_NONE) {
        uint64_t key =
            value.type == PF_PATH ? 2 * value.path->atom.serial + 1 : 2 * value.text->atom.serial;
        const struct pf_spelling *known = pf_spelling_slot(speller, key);
        if (PF_UNLIKELY(known->key != key)) {
            pf_spell_anew(speller, out, value, key);
            return;
        }
        struct pf_slice text = {speller->store.bytes + known->offset, known->size};
        pf_copy_with_slack(pf_buffer_room(out, text.size), text);
        out->size += text.size;
    }
}
