#include "stream/encode.h"

enum { ATOM_COST = 64 };

void pf_encoder_start_block(struct pf_encoder *encoder)
{
    *encoder = (struct pf_encoder){.out = encoder->out, .base = pf_new_atom_base()};
}

static bool should_keep(const struct pf_encoder *encoder, enum pf_atom_kind kind, const void *atom)
{
    size_t size = pf_pool_size(encoder->keeper);
    if (size < encoder->budget / 2)
        return true;
    if (kind == PF_ATOM_TEXT)
        return pf_pool_find(encoder->keeper, atom);
    if (kind == PF_ATOM_PATH)
        return ((const struct pf_path *)atom)->depth >= PF_KEPT_PATH_DEPTH;
    /* The rest of the budget is for the atoms that are few, and costly to spell. */
    return size < encoder->budget &&
           (kind == PF_ATOM_SCHEMA ||
            (kind == PF_ATOM_TRACK && !((const struct pf_track *)atom)->is_async));
}

static size_t reference_to(struct pf_encoder *encoder, enum pf_atom_kind kind,
                           const struct pf_atom *atom)
{
    struct pf_pool *keeper = encoder->keeper;
    uint64_t reference;
    if (pf_knows_atom(encoder, keeper, kind, atom, &reference))
        return reference;
    if (!keeper || !should_keep(encoder, kind, atom))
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

static void spell_schema(struct pf_encoder *encoder, const struct pf_schema *schema)
{
    pf_append_varint(encoder->out, schema->count);
    for (size_t i = 0; i < schema->count; i++)
        append_text(encoder, schema->names[i]);
    give_number(encoder, PF_ATOM_SCHEMA, &schema->atom, schema->count * sizeof(void *));
}

static void append_id(struct pf_encoder *encoder, struct pf_id id)
{
    pf_append_varint(encoder->out, id.word ? 1 : pf_wide_zigzag(id.number) << 1);
    if (id.word)
        append_text(encoder, id.word);
}

static void spell_track(struct pf_encoder *encoder, const struct pf_track *track)
{
    pf_append_varint(encoder->out, (unsigned)(track->is_nested * PF_TRACK_IS_NESTED |
                                              track->is_async * PF_TRACK_IS_ASYNC |
                                              track->is_local * PF_TRACK_IS_LOCAL |
                                              track->rank_is_place * PF_TRACK_RANK_IS_PLACE));
    append_text(encoder, track->file);
    pf_append_varint(encoder->out, pf_wide_zigzag(track->rank));
    pf_append_varint(encoder->out, pf_wide_zigzag(track->origin));
    append_id(encoder, track->pid);
    append_id(encoder, track->tid);
    give_number(encoder, PF_ATOM_TRACK, &track->atom, sizeof *track);
}

static char *spell(struct pf_encoder *encoder, const char *at, enum pf_atom_kind kind,
                   const void *atom, size_t reference, size_t room)
{
    encoder->out->size = (size_t)(at - encoder->out->bytes);
    if (reference != PF_SPELLED)
        return pf_buffer_room(encoder->out, room);
    if (kind == PF_ATOM_TEXT)
        spell_text(encoder, atom);
    else if (kind == PF_ATOM_PATH)
        spell_path(encoder, atom);
    else if (kind == PF_ATOM_SCHEMA)
        spell_schema(encoder, atom);
    else
        spell_track(encoder, atom);
    return pf_buffer_room(encoder->out, room);
}

char *pf_put_stranger(struct pf_encoder *encoder, char *at, enum pf_atom_kind kind,
                      const void *atom)
{
    size_t reference = reference_to(encoder, kind, atom);
    return spell(encoder, pf_put_short_varint(at, reference), kind, atom, reference, PF_HEAD_ROOM);
}

PF_NOINLINE char *put_any_value(struct pf_encoder *encoder, char *at, const struct pf_value *value,
                                size_t room)
{
    if (value->type >= PF_TEXT) {
        enum pf_atom_kind kind = value->type == PF_PATH ? PF_ATOM_PATH : PF_ATOM_TEXT;
        const struct pf_atom *atom =
            value->type == PF_PATH ? &value->path->atom : &value->text->atom;
        size_t reference = reference_to(encoder, kind, atom);
        return spell(encoder, pf_put_varint(at, reference << PF_TYPE_BITS | value->type), kind,
                     atom, reference, room);
    }
    pf_uint payload = 0;
    if (value->type == PF_REAL) /* swapped, as round numbers end in zeros */
        payload = __builtin_bswap64(pf_real_bits(value->real));
    else if (value->type != PF_NONE)
        payload = pf_wide_zigzag(value->integer);
    payload = payload << PF_TYPE_BITS | value->type;
    return payload >> 64 ? pf_put_wide_varint(at, payload) : pf_put_varint(at, (uint64_t)payload);
}

PF_INLINE char *put_fields(struct pf_encoder *encoder, bool packs, char *at,
                           const struct pf_record *record)
{
    at = pf_put_reference(encoder, packs, at, PF_ATOM_SCHEMA, &record->schema->atom);
    size_t count = record->schema->count, room = PF_HEAD_ROOM + count * PF_VARINT_MAX;
    encoder->out->size = (size_t)(at - encoder->out->bytes);
    at = pf_buffer_room(encoder->out, room);
    for (const struct pf_value *value = record->values, *end = value + count; value < end;
         value++) {
        uint64_t payload;
        bool is_common;
        if (value->type == PF_INTEGER || value->type == PF_TIME) {
            payload = pf_zigzag((uint64_t)value->integer);
            is_common = value->integer == (int64_t)value->integer && payload < UINT64_C(1) << 53;
        } else {
            is_common = pf_is_text(*value) &&
                        pf_knows_atom(encoder, packs, PF_ATOM_TEXT, &value->text->atom, &payload);
        }
        at = PF_LIKELY(is_common)
                 ? pf_put_varint_if(at, payload << PF_TYPE_BITS | value->type, !packs)
                 : put_any_value(encoder, at, value, room);
    }
    return at;
}

char *pf_put_stream_fields(struct pf_encoder *encoder, char *at, const struct pf_record *record)
{
    return put_fields(encoder, false, at, record);
}

char *pf_put_pack_fields(struct pf_encoder *encoder, char *at, const struct pf_record *record)
{
    return put_fields(encoder, true, at, record);
}
