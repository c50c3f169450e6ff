#include "stream/version1.h"

#include "record/entry.h"
#include "stream/block.h"

enum { READ_SIZE = 128 * 1024, LINE_LIMIT = 512 << 20, BLOCK_LIMIT = 1 << 30, LABEL_SIZE = 3 };

/* An item's first byte. A record's holds its kind and these flags. */
enum { END = '$', PAD = '.', RECORD = 0x40, HAS_PATH = 0x10, IS_OPEN = 0x20, HAS_FIELDS = 0x80 };

enum { TRACK_IS_NESTED = 1, TRACK_IS_ASYNC = 2, TRACK_RANK_IS_PLACE = 4 };

struct decoder {
    struct pf_sequence *sequence;
    struct pf_cursor line;
    struct pf_pool *atoms; /* of the block, numbered as it numbers them */
    int64_t last_ts;
    PF_LIST(struct pf_value) values;
    PF_LIST(const struct pf_text *) names;
    struct pf_buffer text;
};

static void require(const struct decoder *decoder, bool condition)
{
    if (!condition || decoder->line.is_broken)
        pf_fail_corrupt_stream(decoder->sequence);
}

static const void *atom_of(struct decoder *decoder, enum pf_atom_kind kind, uint64_t reference);

static const struct pf_text *get_text(struct decoder *decoder)
{
    return atom_of(decoder, PF_ATOM_TEXT, pf_read_number(&decoder->line));
}

static const struct pf_text *define_text(struct decoder *decoder)
{
    struct pf_buffer *text = &decoder->text;
    text->size = 0;
    pf_append(text, pf_read_sized(&decoder->line));
    for (size_t i = 0; i < text->size; i++)
        if (text->bytes[i] == '\xff')
            text->bytes[i] = '\n';
    return pf_pool_text(decoder->atoms, pf_buffer_slice(text));
}

static const struct pf_path *define_path(struct decoder *decoder)
{
    uint64_t known = pf_read_number(&decoder->line), count = pf_read_number(&decoder->line);
    const struct pf_path *path = known ? atom_of(decoder, PF_ATOM_PATH, known) : NULL;
    require(decoder, count > 0);
    while (count--)
        path = pf_pool_path(decoder->atoms, path, get_text(decoder));
    return path;
}

static const struct pf_schema *define_schema(struct decoder *decoder)
{
    uint64_t count = pf_read_number(&decoder->line);
    require(decoder, count > 0 && count <= PF_FIELD_LIMIT);
    for (decoder->names.count = 0; count--;)
        PF_PUSH(decoder->names) = get_text(decoder);
    return pf_pool_schema(decoder->atoms, decoder->names.items, decoder->names.count);
}

static struct pf_id get_id(struct decoder *decoder)
{
    pf_uint number = pf_read_wide_number(&decoder->line);
    return number & 1 ? (struct pf_id){.word = get_text(decoder)}
                      : (struct pf_id){.number = pf_wide_unzigzag(number >> 1)};
}

static const struct pf_track *define_track(struct decoder *decoder)
{
    uint64_t flags = pf_read_number(&decoder->line);
    struct pf_track track = {.is_nested = flags & TRACK_IS_NESTED,
                             .is_async = flags & TRACK_IS_ASYNC,
                             .rank_is_place = flags & TRACK_RANK_IS_PLACE};
    track.file = get_text(decoder);
    track.rank = (int64_t)pf_unzigzag(pf_read_number(&decoder->line));
    track.origin = (int64_t)pf_unzigzag(pf_read_number(&decoder->line));
    track.pid = get_id(decoder);
    track.tid = get_id(decoder);
    require(decoder,
            track.rank >= 0 && track.rank <= PF_RANK_LIMIT && pf_times_fit(track.origin, 0));
    return pf_pool_track(decoder->atoms, &track);
}

/* A reference is a place in the block's table, from 1, or else 0 and the atom's definition. */
static const void *atom_of(struct decoder *decoder, enum pf_atom_kind kind, uint64_t reference)
{
    require(decoder, reference <= decoder->atoms->atoms[kind].count);
    if (reference)
        return decoder->atoms->atoms[kind].items[reference - 1];
    switch (kind) {
    case PF_ATOM_TEXT:
        return define_text(decoder);
    case PF_ATOM_PATH:
        return define_path(decoder);
    case PF_ATOM_SCHEMA:
        return define_schema(decoder);
    default:
        return define_track(decoder);
    }
}

/* A reference as two bytes of seven bits, or else as a zero and a varint. */
static const void *get_atom(struct decoder *decoder, enum pf_atom_kind kind)
{
    const char *at = decoder->line.at;
    bool is_short = *at & 0x80;
    pf_read_bytes(&decoder->line, is_short ? 2 : 1);
    return atom_of(decoder, kind,
                   is_short ? (uint64_t)((at[0] & 0x7f) | (at[1] & 0x7f) << 7)
                            : pf_read_number(&decoder->line));
}

static void get_times(struct decoder *decoder, struct pf_record *record)
{
    struct pf_cursor *line = &decoder->line;
    int64_t ts = (int64_t)((uint64_t)decoder->last_ts + pf_unzigzag(pf_read_number(line)));
    uint64_t dur = record->kind == PF_SPAN ? pf_read_number(line) : 0;
    uint64_t covered = record->kind == PF_SPAN && record->path ? pf_read_number(line) : dur;
    require(decoder, pf_span_fits(ts, dur) && covered <= dur);
    record->ts = decoder->last_ts = ts;
    record->dur = (int64_t)dur;
    record->self = (int64_t)(dur - covered);
}

static void get_fields(struct decoder *decoder, struct pf_record *record)
{
    record->schema = get_atom(decoder, PF_ATOM_SCHEMA);
    for (decoder->values.count = 0; decoder->values.count < record->schema->count;) {
        struct pf_value value;
        uint64_t reference = pf_read_value(&decoder->line, &value);
        require(decoder, value.type <= PF_PATH);
        if (pf_is_text(value))
            value.text = atom_of(decoder, PF_ATOM_TEXT, reference);
        else if (value.type == PF_PATH)
            value.path = atom_of(decoder, PF_ATOM_PATH, reference);
        PF_PUSH(decoder->values) = value;
    }
    record->values = decoder->values.items;
}

static void put_record(struct decoder *decoder, unsigned tag)
{
    static const enum pf_kind kinds[] = {PF_SPAN, PF_BEGIN, PF_END,  PF_INSTANT, PF_COUNTER,
                                         PF_FLOW, PF_TALLY, PF_META, PF_ROW,     PF_MARK};
    require(decoder, tag & RECORD && (tag & PF_KIND_BITS) < PF_COUNT(kinds));
    struct pf_record record = {
        .kind = kinds[tag & PF_KIND_BITS], .is_open = tag & IS_OPEN, .schema = &pf_no_fields};
    require(decoder, (!record.is_open || record.kind <= PF_END) &&
                         (!(tag & HAS_PATH) || pf_is_timed(&record)));
    if (pf_is_event(&record)) {
        record.track = get_atom(decoder, PF_ATOM_TRACK);
        record.cat = get_atom(decoder, PF_ATOM_TEXT);
        record.path = tag & HAS_PATH ? get_atom(decoder, PF_ATOM_PATH) : NULL;
        record.name = record.path ? record.path->name : get_atom(decoder, PF_ATOM_TEXT);
    }
    if (pf_is_timed(&record))
        get_times(decoder, &record);
    if (tag & HAS_FIELDS)
        get_fields(decoder, &record);
    require(decoder, decoder->atoms->arena.size <= BLOCK_LIMIT);
    pf_put(decoder->sequence->out, &record);
}

static void start_block(struct decoder *decoder)
{
    struct pf_slice start = pf_read_bytes(&decoder->line, PF_MAGIC_SIZE + 2);
    uint64_t number = pf_read_number(&decoder->line);
    require(decoder, start.size && !(start.bytes[PF_MAGIC_SIZE + 1] & ~1));
    pf_sequence_enter(decoder->sequence, number, number == 0, start.bytes[PF_MAGIC_SIZE + 1]);
    pf_pool_clear(decoder->atoms);
    decoder->last_ts = 0;
}

/* A line inside a block starts with 21 bits of its number. */
static bool has_label(const char *line, uint64_t number)
{
    return (pf_load64(line) & 0xffffff) ==
           ((number & 0x7f) | (number << 1 & 0x7f00) | (number << 2 & 0x7f0000) | 0x808080);
}

/* False if the line does not go on from those before it, in this version. */
static bool read_line(struct decoder *decoder, struct pf_slice line)
{
    struct pf_sequence *sequence = decoder->sequence;
    decoder->line = pf_cursor_on(line);
    if (pf_slice_starts(line, PF_STREAM_MAGIC "\1"))
        start_block(decoder);
    else if (sequence->in_stream && has_label(line.bytes, sequence->next))
        pf_read_bytes(&decoder->line, LABEL_SIZE);
    else
        return false;
    while (decoder->line.at < decoder->line.end) {
        unsigned char tag = (unsigned char)*decoder->line.at++;
        if (tag == END)
            sequence->in_stream = false;
        else if (tag != PAD)
            put_record(decoder, tag);
    }
    sequence->next++;
    sequence->lines++;
    return true;
}

/* Without taking it, or its newline. False at the end of the source. */
static bool peek_line(struct pf_sequence *sequence, struct pf_slice *line)
{
    for (size_t wanted = 1;; wanted = PF_MAX(2 * line->size, READ_SIZE)) {
        *line = pf_source_peek(sequence->source, wanted);
        const char *end = memchr(line->bytes, '\n', line->size);
        if (end || !line->size) {
            line->size = end ? (size_t)(end - line->bytes) : 0;
            return end;
        }
        if (line->size < wanted)
            pf_fail_inside_record(sequence);
        if (line->size > LINE_LIMIT)
            pf_fail_corrupt_stream(sequence);
    }
}

void pf_read_version_1(struct pf_sequence *sequence)
{
    struct decoder decoder = {.sequence = sequence, .atoms = pf_pool_new()};
    decoder.atoms->keeps_repeats = true;
    pf_queue_drain(&sequence->queue);
    for (struct pf_slice line; peek_line(sequence, &line) && read_line(&decoder, line);)
        pf_source_skip(sequence->source, line.size + 1);
    pf_pool_free(decoder.atoms);
    free(decoder.values.items);
    free(decoder.names.items);
    free(decoder.text.bytes);
}
