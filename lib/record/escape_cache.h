/* Writes values as text, quickly: a text or path is escaped once, and copied after that. */
#pragma once

#include "base/memo.h"
#include "base/number.h"
#include "record/value.h"

/* For a few bytes that lie in a buffer. */
PF_INLINE void pf_append_short(struct pf_buffer *out, struct pf_slice text)
{
    pf_copy_with_slack(pf_buffer_room(out, text.size), text);
    out->size += text.size;
}

/* What a writer last wrote for a track, as the next event is nearly always on the same one. */
struct pf_track_text {
    uint64_t serial;
    struct pf_buffer text;
};

/* Whether the caller must fill `text`, which is then empty. */
PF_INLINE bool pf_track_text_is_stale(struct pf_track_text *last, const struct pf_track *track)
{
    if (PF_LIKELY(last->serial == track->atom.serial))
        return false;
    last->serial = track->atom.serial;
    last->text.size = 0;
    return true;
}

/* Set `escape`; the rest starts zeroed. */
struct pf_escape_cache {
    void (*escape)(struct pf_buffer *buffer, struct pf_slice text);
    struct pf_memo offsets;   /* from an atom's serial and type to its place in `escaped` */
    struct pf_buffer escaped; /* each text follows its size, which takes eight bytes */
    struct pf_buffer scratch;
};

void pf_escape_cache_release(struct pf_escape_cache *cache);

/* Escapes a text or path that is not in the cache, and returns its offset there. */
uint32_t pf_escape_cache_add(struct pf_escape_cache *cache, const struct pf_atom *atom,
                             enum pf_type type);

PF_INLINE void pf_escape_atom(struct pf_escape_cache *cache, struct pf_buffer *out,
                              const struct pf_atom *atom, enum pf_type type)
{
    uint32_t offset;
    if (PF_UNLIKELY(!pf_memo_get(&cache->offsets, atom->serial, type, &offset)))
        offset = pf_escape_cache_add(cache, atom, type);
    const char *entry = cache->escaped.bytes + offset;
    pf_append_short(out, (struct pf_slice){entry + sizeof(uint64_t), pf_load64(entry)});
}

PF_INLINE void pf_escape_text(struct pf_escape_cache *cache, struct pf_buffer *out,
                              const struct pf_text *text)
{
    pf_escape_atom(cache, out, &text->atom, PF_TEXT);
}

/* As pf_append_value(), with texts and paths escaped. It takes a pointer, as copying a value that
 * was just written stalls the processor for longer than all the rest takes. */
PF_INLINE void pf_escape_value(struct pf_escape_cache *cache, struct pf_buffer *out,
                               const struct pf_value *value)
{
    if (value->type == PF_INTEGER)
        pf_append_integer(out, value->integer);
    else if (value->type == PF_TIME)
        pf_append_microseconds(out, value->integer);
    else if (value->type == PF_REAL)
        pf_append_real(out, value->real);
    else if (value->type == PF_PATH)
        pf_escape_atom(cache, out, &value->path->atom, PF_PATH);
    else if (value->type != PF_NONE)
        pf_escape_text(cache, out, value->text);
}
