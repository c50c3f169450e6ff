/* Bytes to records. Every record is checked here, once, so that no tool needs to. */
#pragma once

#include "base/varint.h"
#include "record/record.h"
#include "stream/format.h"

struct pf_decoder {
    const struct pf_pool *numbered; /* where references lead */
    struct pf_pool *spelled;        /* where spelled atoms go: in a stream, the same pool */
    const char *name;               /* of the input, for messages */
    const char *end;                /* of the input; more of it, or a zeroed slack, follows */
    int64_t last_ts;
    PF_LIST(struct pf_value) values;
    PF_LIST(const struct pf_text *) names;
    struct pf_buffer text;
};

void pf_decoder_release(struct pf_decoder *decoder);

_Noreturn void pf_fail_corrupt(const struct pf_decoder *decoder);

PF_INLINE void pf_require(const struct pf_decoder *decoder, bool condition)
{
    if (PF_UNLIKELY(!condition))
        pf_fail_corrupt(decoder);
}

/* Both results come by value, so that the caller's cursor can stay in a register. */
struct pf_spelled_atom {
    const void *atom;
    const char *end;
} pf_read_spelling(struct pf_decoder *decoder, const char *at, enum pf_atom_kind kind,
                   uint64_t reference);

const char *pf_get_fields(struct pf_decoder *decoder, const char *at, struct pf_record *record);

PF_INLINE const void *pf_get_atom(struct pf_decoder *decoder, const char **at,
                                  enum pf_atom_kind kind, uint64_t reference)
{
    if (PF_LIKELY(reference - 1 < decoder->numbered->atoms[kind].count))
        return decoder->numbered->atoms[kind].items[reference - 1];
    struct pf_spelled_atom spelling = pf_read_spelling(decoder, *at, kind, reference);
    *at = spelling.end;
    return spelling.atom;
}

PF_INLINE const void *pf_get_reference(struct pf_decoder *decoder, const char **at,
                                       enum pf_atom_kind kind)
{
    uint64_t reference = pf_get_short_varint(at);
    return pf_get_atom(decoder, at, kind, reference);
}

PF_INLINE void pf_get_times(struct pf_decoder *decoder, const char **at, struct pf_record *record)
{
    int64_t ts = (int64_t)((uint64_t)decoder->last_ts + pf_unzigzag(pf_get_varint(at)));
    uint64_t dur = 0, covered = 0;
    if (pf_has_dur(record->kind)) {
        dur = pf_get_varint(at);
        covered = record->path && record->kind == PF_SPAN ? pf_get_varint(at) : dur;
    }
    pf_require(decoder, pf_span_fits(ts, dur) && covered <= dur);
    record->ts = decoder->last_ts = ts;
    record->dur = (int64_t)dur;
    record->self = (int64_t)(dur - covered);
}

/* Reads one record item and returns its end, which the caller checks against that of the input.
 * The record's values last until the next call. */
PF_INLINE const char *pf_decode(struct pf_decoder *decoder, bool has_times, const char *at,
                                struct pf_record *record)
{
    unsigned tag = (unsigned char)*at++;
    *record = (struct pf_record){.kind = pf_numbered_kinds[tag & PF_ITEM_KIND],
                                 .is_open = tag & PF_ITEM_IS_OPEN,
                                 .schema = &pf_no_fields};
    pf_require(decoder, !record->is_open || record->kind <= PF_END);
    if (PF_LIKELY(pf_is_event(record))) {
        record->track = pf_get_reference(decoder, &at, PF_ATOM_TRACK);
        record->cat = pf_get_reference(decoder, &at, PF_ATOM_TEXT);
        if (tag & PF_ITEM_HAS_PATH) {
            record->path = pf_get_reference(decoder, &at, PF_ATOM_PATH);
            record->name = record->path->name;
        } else {
            record->name = pf_get_reference(decoder, &at, PF_ATOM_TEXT);
        }
        if (has_times && PF_LIKELY(pf_is_timed(record)))
            pf_get_times(decoder, &at, record);
    } else {
        pf_require(decoder, record->kind < PF_KINDS);
    }
    return tag & PF_ITEM_HAS_FIELDS ? pf_get_fields(decoder, at, record) : at;
}
