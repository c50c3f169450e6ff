#include "stream/decode.h"

void pf_decoder_release(struct pf_decoder *decoder)
{
    free(decoder->values.items);
    free(decoder->names.items);
    free(decoder->text.bytes);
}

void pf_fail_corrupt(const struct pf_decoder *decoder)
{
    pf_fail("%s: a record is broken: a stage before this one failed, or the stream was cut or "
            "altered",
            decoder->name);
}

static pf_uint get_checked(const struct pf_decoder *decoder, const char **at)
{
    pf_uint number;
    pf_require(decoder, *at < decoder->end);
    *at = pf_get_wide_varint(*at, &number);
    pf_require(decoder, *at <= decoder->end);
    return number;
}

static const struct pf_text *read_text(struct pf_decoder *decoder, const char **at)
{
    pf_uint size = get_checked(decoder, at);
    pf_require(decoder, size <= (size_t)(decoder->end - *at));
    struct pf_slice bytes = {*at, (size_t)size};
    *at += size;
    if (memchr(bytes.bytes, PF_NEWLINE_IN_TEXT, bytes.size)) {
        decoder->text.size = 0;
        pf_append(&decoder->text, bytes);
        for (size_t i = 0; i < bytes.size; i++)
            if (bytes.bytes[i] == PF_NEWLINE_IN_TEXT)
                decoder->text.bytes[i] = '\n';
        bytes = pf_buffer_slice(&decoder->text);
    }
    return pf_pool_text(decoder->spelled, bytes);
}

static const struct pf_text *get_text(struct pf_decoder *decoder, const char **at)
{
    uint64_t reference = (uint64_t)get_checked(decoder, at);
    return pf_get_atom(decoder, at, PF_ATOM_TEXT, reference);
}

static const struct pf_path *read_path(struct pf_decoder *decoder, const char **at)
{
    uint64_t known = (uint64_t)get_checked(decoder, at);
    const struct pf_path *path = known ? pf_get_atom(decoder, at, PF_ATOM_PATH, known) : NULL;
    pf_uint count = get_checked(decoder, at);
    pf_require(decoder, count > 0);
    while (count--)
        path = pf_pool_path(decoder->spelled, path, get_text(decoder, at));
    return path;
}

static const struct pf_schema *read_schema(struct pf_decoder *decoder, const char **at)
{
    pf_uint count = get_checked(decoder, at);
    pf_require(decoder, count > 0 && count <= PF_FIELD_LIMIT);
    for (decoder->names.count = 0; count--;)
        PF_PUSH(decoder->names) = get_text(decoder, at);
    return pf_pool_schema(decoder->spelled, decoder->names.items, decoder->names.count);
}

static struct pf_id read_id(struct pf_decoder *decoder, const char **at)
{
    pf_uint number = get_checked(decoder, at);
    return number & 1 ? (struct pf_id){.word = get_text(decoder, at)}
                      : (struct pf_id){.number = pf_wide_unzigzag(number >> 1)};
}

static const struct pf_track *read_track(struct pf_decoder *decoder, const char **at)
{
    pf_uint flags = get_checked(decoder, at);
    struct pf_track track = {.is_nested = flags & PF_TRACK_IS_NESTED,
                             .is_async = flags & PF_TRACK_IS_ASYNC,
                             .is_local = flags & PF_TRACK_IS_LOCAL,
                             .rank_is_place = flags & PF_TRACK_RANK_IS_PLACE};
    track.file = get_text(decoder, at);
    track.rank = (int64_t)pf_wide_unzigzag(get_checked(decoder, at));
    track.origin = (int64_t)pf_wide_unzigzag(get_checked(decoder, at));
    track.pid = read_id(decoder, at);
    track.tid = read_id(decoder, at);
    pf_require(decoder, track.rank >= 0 && track.rank <= PF_RANK_LIMIT);
    pf_require(decoder, pf_times_fit(track.origin, 0));
    return pf_pool_track(decoder->spelled, &track);
}

struct pf_spelled_atom pf_read_spelling(struct pf_decoder *decoder, const char *at,
                                        enum pf_atom_kind kind, uint64_t reference)
{
    const void *atom;
    pf_require(decoder, reference == PF_SPELLED);
    if (kind == PF_ATOM_TEXT)
        atom = read_text(decoder, &at);
    else if (kind == PF_ATOM_PATH)
        atom = read_path(decoder, &at);
    else if (kind == PF_ATOM_SCHEMA)
        atom = read_schema(decoder, &at);
    else
        atom = read_track(decoder, &at);
    return (struct pf_spelled_atom){atom, at};
}

PF_NOINLINE const char *get_any_value(struct pf_decoder *decoder, const char *at,
                                      struct pf_value *value)
{
    pf_uint item = get_checked(decoder, &at), payload = item >> PF_TYPE_BITS;
    value->type = (enum pf_type)(item % (1 << PF_TYPE_BITS));
    if (value->type == PF_INTEGER || value->type == PF_TIME)
        value->integer = pf_wide_unzigzag(payload);
    else if (pf_is_text(*value))
        value->text = pf_get_atom(decoder, &at, PF_ATOM_TEXT, (uint64_t)payload);
    else if (value->type == PF_PATH)
        value->path = pf_get_atom(decoder, &at, PF_ATOM_PATH, (uint64_t)payload);
    else if (value->type == PF_REAL)
        value->real = pf_real_of_bits(__builtin_bswap64((uint64_t)payload));
    else
        pf_require(decoder, value->type == PF_NONE);
    return at;
}

const char *pf_get_fields(struct pf_decoder *decoder, const char *at, struct pf_record *record)
{
    record->schema = pf_get_reference(decoder, &at, PF_ATOM_SCHEMA);
    size_t count = record->schema->count;
    PF_RESERVE(decoder->values, count);
    record->values = decoder->values.items;
    for (struct pf_value *value = decoder->values.items, *end = value + count; value < end;
         value++) {
        const char *next = at;
        uint64_t item = PF_LIKELY(at < decoder->end && *at) ? pf_get_varint(&next) : 0;
        uint64_t payload = item >> PF_TYPE_BITS;
        value->type = (enum pf_type)(item % (1 << PF_TYPE_BITS));
        if (value->type == PF_INTEGER || value->type == PF_TIME)
            value->integer = (int64_t)pf_unzigzag(payload);
        else if (pf_is_text(*value))
            value->text = pf_get_atom(decoder, &next, PF_ATOM_TEXT, payload);
        else
            next = get_any_value(decoder, at, value);
        at = next;
    }
    return at;
}
