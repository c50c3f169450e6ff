/* Writes values as text, quickly: a text or path is escaped once, and copied after that. */
#pragma once

#include "base/number.h"
#include "record/value.h"

enum { PF_SPELLINGS = 4096 };

/* Set `escape`; the rest starts zeroed. */
struct pf_escape_cache {
    void (*escape)(struct pf_buffer *buffer, struct pf_slice text);
    struct pf_spelling {
        uint64_t key;
        uint32_t offset, size;
    } spellings[PF_SPELLINGS];
    struct pf_buffer store, scratch;
};

void pf_escape_cache_release(struct pf_escape_cache *speller);

/* The serials of different pools differ only in their high bits. */
static inline struct pf_spelling *pf_spelling_slot(struct pf_escape_cache *speller, uint64_t key)
{
    return &speller->spellings[(key - 1021 * (key >> 29)) % PF_SPELLINGS];
}

/* `atom` is a text, or if `key` is odd a path. */
void pf_spell_anew(struct pf_escape_cache *speller, struct pf_buffer *out, const void *atom,
                   uint64_t key);

PF_INLINE void pf_spell_atom(struct pf_escape_cache *speller, struct pf_buffer *out,
                             const struct pf_atom *atom, bool is_path)
{
    uint64_t key = 2 * atom->serial + is_path;
    const struct pf_spelling *known = pf_spelling_slot(speller, key);
    if (PF_UNLIKELY(known->key != key)) {
        pf_spell_anew(speller, out, atom, key);
        return;
    }
    struct pf_slice text = {speller->store.bytes + known->offset, known->size};
    pf_copy_with_slack(pf_buffer_room(out, text.size), text);
    out->size += text.size;
}

PF_INLINE void pf_spell_text(struct pf_escape_cache *speller, struct pf_buffer *out,
                             const struct pf_text *text)
{
    pf_spell_atom(speller, out, &text->atom, false);
}

/* As pf_append_value(), with texts and paths escaped. It takes a pointer, as copying a value that
 * was just written stalls the processor for longer than all the rest takes. */
PF_INLINE void pf_spell(struct pf_escape_cache *speller, struct pf_buffer *out,
                        const struct pf_value *value)
{
    if (value->type == PF_INTEGER)
        pf_append_integer(out, value->integer);
    else if (value->type == PF_TIME)
        pf_append_microseconds(out, value->integer);
    else if (value->type == PF_REAL)
        pf_append_real(out, value->real);
    else if (value->type == PF_PATH)
        pf_spell_atom(speller, out, &value->path->atom, true);
    else if (value->type != PF_NONE)
        pf_spell_text(speller, out, value->text);
}
