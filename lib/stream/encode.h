/* Records to bytes. An atom is written as its number, or spelled out if it has none. */
#pragma once

#include "base/varint.h"
#include "record/record.h"
#include "stream/format.h"

struct pf_encoder {
    struct pf_buffer *out;

    /* In a stream, spelling an atom gives it the block's next number. */
    uint64_t base;
    size_t counts[PF_ATOM_KINDS];
    size_t spelled; /* about the memory that a reader needs for the block's atoms */
    int64_t last_ts;

    /* In a pack, an atom's number is that of its copy in `keeper`, while the budget lasts. */
    struct pf_pool *keeper;
    size_t budget;
    bool omits_times;
};

/* Enough for a record without fields, and for what parts it from the next. */
enum { PF_HEAD_ROOM = 8 * PF_VARINT_MAX };

void pf_encoder_start_block(struct pf_encoder *encoder);

/* These write at a cursor in `out`, and return the next, with PF_HEAD_ROOM after it. */
char *pf_put_stranger(struct pf_encoder *encoder, char *at, enum pf_atom_kind kind,
                      const void *atom);
char *pf_put_stream_fields(struct pf_encoder *encoder, char *at, const struct pf_record *record);
char *pf_put_pack_fields(struct pf_encoder *encoder, char *at, const struct pf_record *record);

PF_INLINE bool pf_knows_atom(const struct pf_encoder *encoder, bool packs, enum pf_atom_kind kind,
                             const struct pf_atom *atom, uint64_t *reference)
{
    uint64_t number = packs ? atom->twin - encoder->keeper->base : atom->wire - encoder->base;
    *reference = number + 1;
    return number < (packs ? encoder->keeper->atoms[kind].count : encoder->counts[kind]);
}

PF_INLINE char *pf_put_reference(struct pf_encoder *encoder, bool packs, char *at,
                                 enum pf_atom_kind kind, const struct pf_atom *atom)
{
    uint64_t reference;
    if (PF_UNLIKELY(!pf_knows_atom(encoder, packs, kind, atom, &reference)))
        return pf_put_stranger(encoder, at, kind, atom);
    return pf_put_short_varint(at, reference);
}

/* Writes one record item at `at`, the end of what `out` holds, where there is PF_HEAD_ROOM. The
 * item is part of `out` once this returns. */
PF_INLINE void pf_encode(struct pf_encoder *encoder, bool packs, char *at,
                         const struct pf_record *record)
{
    enum pf_kind kind = record->kind;
    const struct pf_path *path = record->path;
    bool has_fields = record->schema->count;
    *at++ = (char)(PF_ITEM_RECORD + pf_kind_numbers[kind] + !!path * PF_ITEM_HAS_PATH +
                   record->is_open * PF_ITEM_IS_OPEN + has_fields * PF_ITEM_HAS_FIELDS);
    if (PF_LIKELY(kind < PF_ROW)) {
        at = pf_put_reference(encoder, packs, at, PF_ATOM_TRACK, &record->track->atom);
        at = pf_put_reference(encoder, packs, at, PF_ATOM_TEXT, &record->cat->atom);
        at = path ? pf_put_reference(encoder, packs, at, PF_ATOM_PATH, &path->atom)
                  : pf_put_reference(encoder, packs, at, PF_ATOM_TEXT, &record->name->atom);
    }
    if (PF_LIKELY(kind < PF_META) && !(packs && encoder->omits_times)) {
        uint64_t step = (uint64_t)record->ts - (uint64_t)encoder->last_ts;
        if (!packs)
            encoder->last_ts = record->ts;
        at = pf_put_varint_if(at, pf_zigzag(step), !packs);
        if (pf_has_dur(kind))
            at = pf_put_varint_if(at, (uint64_t)record->dur, !packs);
        if (kind == PF_SPAN && path)
            at = pf_put_varint_if(at, (uint64_t)(record->dur - record->self), !packs);
    }
    if (has_fields)
        at = packs ? pf_put_pack_fields(encoder, at, record)
                   : pf_put_stream_fields(encoder, at, record);
    encoder->out->size = (size_t)(at - encoder->out->bytes);
}
