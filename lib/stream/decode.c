#include "stream/decode.h"

#include "base/varint.h"
#include "stream/format.h"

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

PF_INLINE void require(const struct pf_decoder *decoder, bool condition)
{
    if (PF_UNLIKELY(!condition))
        pf_fail_corrupt(decoder);
}

static pf_uint get_checked(const struct pf_decoder *decoder, const char **at)
{
    pf_uint number;
    require(decoder, *at < decoder->end);
    *at = pf_get_wide_varint(*at, &number);
    require(decoder, *at <= decoder->end);
    return number;
}

static pf_int wide_unzigzag(pf_uint number)
{
    return (pf_int)(number >> 1 ^ -(number & 1));
}

PF_INLINE const void *numbered(const struct pf_decoder *decoder, enum pf_atom_kind kind,
                               uint64_t reference)
{
    require(decoder, reference - 1 < decoder->numbered->atoms[kind].count);
    return decoder->numbered->atoms[kind].items[reference - 1];
}

static const struct pf_text *read_text(struct pf_decoder *decoder, const char **at)
{
    pf_uint size = get_checked(decoder, at);
    require(decoder, size <= (size_t)(decoder->end - *at));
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
    return reference ? numbered(decoder, PF_ATOM_TEXT, reference) : read_text(decoder, at);
}

static const struct pf_path *read_path(struct pf_decoder *decoder, const char **at)
{
    uint64_t known = (uint64_t)get_checked(decoder, at);
    const struct pf_path *path = known ? numbered(decoder, PF_ATOM_PATH, known) : NULL;
    pf_uint count = get_checked(decoder, at);
    require(decoder, count > 0);
    while (count--)
        path = pf_pool_path(decoder->spelled, path, get_text(decoder, at));
    return path;
}

static const struct pf_shape *read_shape(struct pf_decoder *decoder, const char **at)
{
    pf_uint count = get_checked(decoder, at);
    require(decoder, count > 0 && count <= PF_FIELD_LIMIT);
    for (decoder->names.count = 0; count--;)
        PF_PUSH(decoder->names) = get_text(decoder, at);
    return pf_pool_shape(decoder->spelled, decoder->names.items, decoder->names.count);
}

static struct pf_id read_id(struct pf_decoder *decoder, const char **at)
{
    pf_uint number = get_checked(decoder, at);
    return number & 1 ? (struct pf_id){.word = get_text(decoder, at)}
                      : (struct pf_id){.number = wide_unzigzag(number >> 1)};
}

static const struct pf_track *read_track(struct pf_decoder *decoder, const char **at)
{
    pf_uint flags = get_checked(decoder, at);
    struct pf_track track = {.is_nested = flags & PF_TRACK_IS_NESTED,
                             .is_async = flags & PF_TRACK_IS_ASYNC,
                             .rank_is_place = flags & PF_TRACK_RANK_IS_PLACE};
    track.file = get_text(decoder, at);
    track.rank = (int64_t)wide_unzigzag(get_checked(decoder, at));
    track.origin = (int64_t)wide_unzigzag(get_checked(decoder, at));
    track.pid = read_id(decoder, at);
    track.tid = read_id(decoder, at);
    require(decoder, track.rank >= 0 && track.rank <= PF_RANK_LIMIT);
    require(decoder, pf_times_fit(track.origin, 0));
    return pf_pool_track(decoder->spelled, &track);
}

/* Returns both results by value, so that the caller's cursor can stay in a register. */
static struct spelling {
    const void *atom;
    const char *end;
} read_atom(struct pf_decoder *decoder, const char *at, enum pf_atom_kind kind)
{
    const void *atom;
    if (kind == PF_ATOM_TEXT)
        atom = read_text(decoder, &at);
    else if (kind == PF_ATOM_PATH)
        atom = read_path(decoder, &at);
    else if (kind == PF_ATOM_SHAPE)
        atom = read_shape(decoder, &at);
    else
        atom = read_track(decoder, &at);
    return (struct spelling){atom, at};
}

PF_INLINE const void *get_atom(struct pf_decoder *decoder, const char **at, enum pf_atom_kind kind,
                               uint64_t reference)
{
    if (PF_LIKELY(reference != PF_SPELLED))
        return numbered(decoder, kind, reference);
    struct spelling spelling = read_atom(decoder, *at, kind);
    *at = spelling.end;
    return spelling.atom;
}

PF_INLINE void get_value(struct pf_decoder *decoder, const char **at, struct pf_value *value)
{
    require(decoder, *at < decoder->end);
    pf_uint item;
    if (PF_LIKELY(~pf_load64(*at) & PF_VARINT_MORE)) {
        item = pf_get_varint(at);
    } else {
        pf_uint wide;
        *at = pf_get_wide_varint(*at, &wide);
        item = wide;
    }
    pf_uint payload = item >> PF_TYPE_BITS;
    value->type = (enum pf_type)(item & ((1 << PF_TYPE_BITS) - 1));
    if (value->type == PF_INTEGER || value->type == PF_TIME)
        value->integer = wide_unzigzag(payload);
    else if (pf_is_text(*value))
        value->text = get_atom(decoder, at, PF_ATOM_TEXT, (uint64_t)payload);
    else if (value->type == PF_PATH)
        value->path = get_atom(decoder, at, PF_ATOM_PATH, (uint64_t)payload);
    else if (value->type == PF_REAL)
        value->real = pf_real_of_bits(__builtin_bswap64((uint64_t)payload));
    else
        require(decoder, value->type == PF_NONE);
}

PF_INLINE void get_times(struct pf_decoder *decoder, const char **at, struct pf_record *record)
{
    require(decoder, *at < decoder->end);
    record->ts = (int64_t)((uint64_t)decoder->last_ts + pf_unzigzag(pf_get_varint(at)));
    decoder->last_ts = record->ts;
    uint64_t dur = record->kind == PF_SPAN ? pf_get_varint(at) : 0;
    record->dur = (int64_t)dur;
    require(decoder, pf_times_fit(record->ts, record->dur));
    if (record->kind == PF_SPAN && record->path) {
        uint64_t covered = pf_get_varint(at);
        require(decoder, covered <= dur);
        record->self = (int64_t)(dur - covered);
    }
}

PF_INLINE void get_labels(struct pf_decoder *decoder, const char **at, struct pf_record *record,
                          bool has_path)
{
    record->track = get_atom(decoder, at, PF_ATOM_TRACK, pf_get_small_varint(at));
    record->cat = get_atom(decoder, at, PF_ATOM_TEXT, pf_get_short_varint(at));
    require(decoder, *at < decoder->end);
    if (has_path) {
        record->path = get_atom(decoder, at, PF_ATOM_PATH, pf_get_short_varint(at));
        record->name = record->path->name;
    } else {
        record->name = get_atom(decoder, at, PF_ATOM_TEXT, pf_get_short_varint(at));
    }
}

const char *pf_decode(struct pf_decoder *decoder, const char *at, struct pf_record *record)
{
    unsigned tag = (unsigned char)*at++;
    *record = (struct pf_record){
        .kind = tag & PF_ITEM_KIND, .is_open = tag & PF_ITEM_IS_OPEN, .shape = &pf_no_fields};
    require(decoder, tag & PF_ITEM_RECORD && record->kind < PF_KINDS);
    if (pf_is_event(record))
        get_labels(decoder, &at, record, tag & PF_ITEM_HAS_PATH);
    if (pf_is_timed(record) && !decoder->omits_times)
        get_times(decoder, &at, record);
    if (tag & PF_ITEM_HAS_FIELDS) {
        require(decoder, at < decoder->end);
        uint64_t reference = pf_get_small_varint(&at);
        record->shape = get_atom(decoder, &at, PF_ATOM_SHAPE, reference);
        size_t count = record->shape->count;
        PF_RESERVE(decoder->values, count);
        struct pf_value *values = decoder->values.items;
        for (size_t i = 0; i < count; i++)
            get_value(decoder, &at, &values[i]);
        record->values = values;
    }
    return at;
}
