#include "stream/encode.h"

#include "base/varint.h"
#include "stream/format.h"

enum { ATOM_COST = 64, EVENT_ROOM = 8 * PF_VARINT_MAX };

void pf_encoder_start_block(struct pf_encoder *encoder)
{
    *encoder = (struct pf_encoder){.out = encoder->out, .base = pf_new_atom_base()};
}

/* The rare way: these append to the buffer and check for room as they go. */

static bool should_keep(const struct pf_encoder *encoder, enum pf_atom_kind kind, const void *atom)
{
    size_t size = pf_pool_size(encoder->keeper);
    if (size < encoder->budget / 2)
        return true;
    if (kind == PF_ATOM_TEXT)
        return pf_pool_find(encoder->keeper, atom);
    /* The rest of the budget is for the atoms that are few, and costly to spell. */
    return size < encoder->budget &&
           (kind == PF_ATOM_SHAPE ||
            (kind == PF_ATOM_TRACK && !((const struct pf_track *)atom)->is_async));
}

static size_t reference_to(struct pf_encoder *encoder, enum pf_atom_kind kind,
                           const struct pf_atom *atom)
{
    struct pf_pool *keeper = encoder->keeper;
    if (!keeper) {
        uint64_t number = atom->wire - encoder->base;
        return number < encoder->counts[kind] ? number + 1 : PF_SPELLED;
    }
    if (!should_keep(encoder, kind, atom))
        return PF_SPELLED;
    return pf_pool_number(keeper, pf_adopt(keeper, kind, atom)) + 1;
}

static void give_number(struct pf_encoder *encoder, enum pf_atom_kind kind,
                        const struct pf_atom *atom, size_t size)
{
    if (encoder->keeper)
        return;
    ((struct pf_atom *)atom)->wire = encoder->base + encoder->counts[kind]++;
    encoder->spelled += ATOM_COST + size;
}

static void spell_text(struct pf_encoder *encoder, const struct pf_text *text)
{
    pf_append_varint(encoder->out, text->size);
    pf_append(encoder->out, pf_text_slice(text));
    char *end = encoder->out->bytes + encoder->out->size;
    for (char *at = end - text->size; (at = memchr(at, '\n', (size_t)(end - at)));)
        *at = PF_NEWLINE_IN_TEXT;
    give_number(encoder, PF_ATOM_TEXT, &text->atom, text->size);
}

static void append_text(struct pf_encoder *encoder, const struct pf_text *text)
{
    size_t reference = reference_to(encoder, PF_ATOM_TEXT, &text->atom);
    pf_append_varint(encoder->out, reference);
    if (reference == PF_SPELLED)
        spell_text(encoder, text);
}

static void spell_path(struct pf_encoder *encoder, const struct pf_path *path)
{
    const struct pf_path *few[8], **steps = few, *known = path->parent;
    size_t count = 1, reference = 0;
    for (; known && !(reference = reference_to(encoder, PF_ATOM_PATH, &known->atom)); count++)
        known = known->parent;
    pf_append_varint(encoder->out, reference);
    pf_append_varint(encoder->out, count);

    if (count > PF_COUNT(few))
        steps = pf_allocate(count, sizeof(const struct pf_path *));
    for (size_t i = count; i-- > 0; path = path->parent)
        steps[i] = path;
    for (size_t i = 0; i < count; i++) {
        append_text(encoder, steps[i]->name);
        give_number(encoder, PF_ATOM_PATH, &steps[i]->atom, 0);
    }
    if (steps != few)
        free(steps);
}

static void spell_shape(struct pf_encoder *encoder, const struct pf_shape *shape)
{
    pf_append_varint(encoder->out, shape->count);
    for (size_t i = 0; i < shape->count; i++)
        append_text(encoder, shape->names[i]);
    give_number(encoder, PF_ATOM_SHAPE, &shape->atom, shape->count * sizeof(void *));
}

static pf_uint wide_zigzag(pf_int number)
{
    return (pf_uint)number << 1 ^ -(pf_uint)(number < 0);
}

static void append_id(struct pf_encoder *encoder, struct pf_id id)
{
    pf_append_varint(encoder->out, id.word ? 1 : wide_zigzag(id.number) << 1);
    if (id.word)
        append_text(encoder, id.word);
}

static void spell_track(struct pf_encoder *encoder, const struct pf_track *track)
{
    pf_append_varint(encoder->out, (unsigned)(track->is_nested * PF_TRACK_IS_NESTED |
                                              track->is_async * PF_TRACK_IS_ASYNC |
                                              track->rank_is_place * PF_TRACK_RANK_IS_PLACE));
    append_text(encoder, track->file);
    pf_append_varint(encoder->out, wide_zigzag(track->rank));
    pf_append_varint(encoder->out, wide_zigzag(track->origin));
    append_id(encoder, track->pid);
    append_id(encoder, track->tid);
    give_number(encoder, PF_ATOM_TRACK, &track->atom, sizeof *track);
}

/* `type` is that of the value whose low bits the reference shares, or PF_NONE. */
static char *put_stranger(struct pf_encoder *encoder, const char *at, enum pf_atom_kind kind,
                          const void *atom, enum pf_type type)
{
    size_t reference = reference_to(encoder, kind, atom);
    encoder->out->size = (size_t)(at - encoder->out->bytes);
    pf_append_varint(encoder->out, type ? reference << PF_TYPE_BITS | type : reference);
    if (reference == PF_SPELLED) {
        if (kind == PF_ATOM_TEXT)
            spell_text(encoder, atom);
        else if (kind == PF_ATOM_PATH)
            spell_path(encoder, atom);
        else if (kind == PF_ATOM_SHAPE)
            spell_shape(encoder, atom);
        else
            spell_track(encoder, atom);
    }
    return pf_buffer_room(encoder->out, encoder->room);
}

/* The common way: these write at a cursor, into room that was made beforehand. */

PF_INLINE char *put_atom(struct pf_encoder *encoder, bool packs, char *at, enum pf_atom_kind kind,
                         const struct pf_atom *atom, enum pf_type type)
{
    uint64_t number = packs ? atom->twin - encoder->keeper->base : atom->wire - encoder->base;
    if (PF_UNLIKELY(number >= (packs ? encoder->keeper->atoms[kind].count : encoder->counts[kind])))
        return put_stranger(encoder, at, kind, atom, type);
    if (type)
        return pf_put_varint(at, (number + 1) << PF_TYPE_BITS | type);
    if (kind == PF_ATOM_PATH || kind == PF_ATOM_TEXT)
        return pf_put_short_varint(at, number + 1);
    return pf_put_small_varint(at, number + 1);
}

PF_INLINE char *put_value(struct pf_encoder *encoder, bool packs, char *at,
                          const struct pf_value *value)
{
    pf_uint payload = 0;
    if (value->type == PF_INTEGER || value->type == PF_TIME)
        payload = wide_zigzag(value->integer);
    else if (pf_is_text(*value))
        return put_atom(encoder, packs, at, PF_ATOM_TEXT, &value->text->atom, value->type);
    else if (value->type == PF_PATH)
        return put_atom(encoder, packs, at, PF_ATOM_PATH, &value->path->atom, value->type);
    else if (value->type == PF_REAL) /* swapped, as round numbers end in zeros */
        payload = __builtin_bswap64(pf_real_bits(value->real));
    payload = payload << PF_TYPE_BITS | value->type;
    return payload >> 64 ? pf_put_wide_varint(at, payload) : pf_put_varint(at, (uint64_t)payload);
}

PF_INLINE void encode(struct pf_encoder *encoder, bool packs, const struct pf_record *record)
{
    size_t count = record->shape->count;
    encoder->room = EVENT_ROOM + count * PF_VARINT_MAX;
    char *at = pf_buffer_room(encoder->out, encoder->room);
    *at++ = (char)(PF_ITEM_RECORD | record->kind | (record->path ? PF_ITEM_HAS_PATH : 0) |
                   (record->is_open ? PF_ITEM_IS_OPEN : 0) | (count ? PF_ITEM_HAS_FIELDS : 0));
    if (pf_is_event(record)) {
        at = put_atom(encoder, packs, at, PF_ATOM_TRACK, &record->track->atom, PF_NONE);
        at = put_atom(encoder, packs, at, PF_ATOM_TEXT, &record->cat->atom, PF_NONE);
        at = record->path
                 ? put_atom(encoder, packs, at, PF_ATOM_PATH, &record->path->atom, PF_NONE)
                 : put_atom(encoder, packs, at, PF_ATOM_TEXT, &record->name->atom, PF_NONE);
    }
    if (pf_is_timed(record) && !(packs && encoder->omits_times)) {
        at = pf_put_varint(at, pf_zigzag((uint64_t)record->ts - (uint64_t)encoder->last_ts));
        if (!packs)
            encoder->last_ts = record->ts;
        if (record->kind == PF_SPAN)
            at = pf_put_varint(at, (uint64_t)record->dur);
        if (record->kind == PF_SPAN && record->path)
            at = pf_put_varint(at, (uint64_t)(record->dur - record->self));
    }
    if (count)
        at = put_atom(encoder, packs, at, PF_ATOM_SHAPE, &record->shape->atom, PF_NONE);
    for (size_t i = 0; i < count; i++)
        at = put_value(encoder, packs, at, &record->values[i]);
    encoder->out->size = (size_t)(at - encoder->out->bytes);
}

void pf_encode_for_stream(struct pf_encoder *encoder, const struct pf_record *record)
{
    encode(encoder, false, record);
}

void pf_encode_for_pack(struct pf_encoder *encoder, const struct pf_record *record)
{
    encode(encoder, true, record);
}
