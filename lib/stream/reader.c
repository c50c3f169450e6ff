#include "stream/reader.h"

#include "base/text.h"
#include "model/thinned.h"
#include "stream/decode.h"

enum { READ_SIZE = 128 * 1024, LINE_LIMIT = 512 << 20, BLOCK_LIMIT = 1 << 30, NO_LABEL = 1 << 24 };

struct reader {
    struct pf_decoder decoder;
    struct pf_consumer *out;
    uint64_t line;       /* the number that the next line should have */
    uint64_t line_shift; /* from that to its place in the input, for messages */
    bool in_stream;      /* one has begun and not ended */
    bool standalone, is_loose, is_thinned, noted_cut;
};

bool pf_is_stream(struct pf_slice start)
{
    return pf_slice_starts(start, PF_STREAM_MAGIC);
}

static _Noreturn void fail_missing_lines(const struct reader *reader)
{
    pf_fail("%s: lines are missing before line %llu, or it is no record; to use tail, split, shuf "
            "or grep on records, put pf-cat --standalone in front",
            reader->decoder.name, (unsigned long long)reader->line + reader->line_shift + 1);
}

static void mark_thinned(struct reader *reader)
{
    if (!reader->is_thinned)
        pf_put_thinned_mark(reader->out, "a line tool such as head or grep");
    reader->is_thinned = true;
}

static void loosen(struct reader *reader)
{
    mark_thinned(reader);
    if (!reader->is_loose)
        pf_put_loose_mark(reader->out, "split or shuffled");
    reader->is_loose = true;
}

/* The stream in hand stops between two lines, as after `head`. */
static void note_cut(struct reader *reader)
{
    if (!reader->is_loose && !reader->noted_cut)
        pf_note("%s: the stream's last record is missing, so the result covers only its start",
                reader->decoder.name);
    reader->noted_cut = true;
    mark_thinned(reader);
    if (reader->standalone)
        loosen(reader);
}

static const char *start_block(struct reader *reader, const char *at)
{
    struct pf_decoder *decoder = &reader->decoder;
    if (!pf_is_stream((struct pf_slice){at, (size_t)(decoder->end - at)}))
        fail_missing_lines(reader);
    at += strlen(PF_STREAM_MAGIC);
    if (*at > PF_STREAM_VERSION && *at != '\n')
        pf_fail("%s: the stream has format version %d, and this pf reads up to %d; upgrade pf",
                decoder->name, *at, PF_STREAM_VERSION);
    if (*at++ != PF_STREAM_VERSION || *at & ~PF_BLOCK_STANDALONE)
        pf_fail_corrupt(decoder);
    bool standalone = *at++;
    uint64_t line = pf_get_varint(&at);

    if (line == 0 && reader->in_stream)
        note_cut(reader);
    if (line != 0 && !(reader->in_stream && line == reader->line)) {
        if (!standalone)
            fail_missing_lines(reader);
        loosen(reader);
    }
    reader->line_shift += reader->line - line;
    reader->line = line;
    reader->standalone = standalone;
    reader->in_stream = true;
    pf_pool_clear(decoder->spelled);
    decoder->last_ts = 0;
    return at;
}

static uint32_t expected_label(const struct reader *reader)
{
    return reader->in_stream ? pf_line_label(reader->line) : NO_LABEL;
}

static void read_whole_lines(struct reader *reader, const char *at, const char *end)
{
    struct pf_decoder *decoder = &reader->decoder;
    struct pf_consumer *out = reader->out;
    decoder->end = end;
    for (uint32_t label = expected_label(reader); at < end; at++, reader->line++) {
        if (PF_LIKELY((pf_load64(at) & 0xffffff) == label)) {
            at += PF_LINE_LABEL_SIZE;
        } else {
            at = start_block(reader, at);
            label = expected_label(reader);
        }
        label = pf_next_line_label(label);
        do {
            struct pf_record record;
            if (PF_LIKELY(*at & PF_ITEM_RECORD)) {
                at = pf_decode(decoder, true, at, &record);
                pf_require(decoder, at < end);
                pf_put(out, &record);
            } else {
                pf_require(decoder, at < end && (*at == PF_ITEM_END || *at == PF_ITEM_PAD));
                reader->in_stream &= *at++ != PF_ITEM_END;
                label = reader->in_stream ? label : NO_LABEL;
            }
        } while (PF_UNLIKELY(*at != '\n'));
    }
}

static void check_problem(const struct pf_source *source)
{
    if (pf_source_problem(source))
        pf_fail("%s: %s", pf_source_name(source), pf_source_problem(source));
}

static void refuse_other_input(struct pf_source *source)
{
    struct pf_slice start = pf_source_peek(source, 64);
    const char *name = pf_source_name(source);
    check_problem(source);
    if (!start.size)
        pf_fail("%s is empty: the stage before this one failed, or wrote nothing", name);
    if (start.bytes[0] == PF_STREAM_MAGIC[0])
        return;
    if (start.size > PF_LINE_LABEL_SIZE && (pf_load64(start.bytes) & 0x808080) == 0x808080 &&
        pf_utf8_prefix(start) < PF_LINE_LABEL_SIZE)
        return; /* the middle of a block, which has its own message */
    if (start.bytes[0] == '[' || start.bytes[0] == '{')
        pf_fail("%s holds JSON, not records; put pf-parse in front", name);
    pf_fail("%s holds text, not records; add -b to the pf tool that wrote it, or put pf-parse in "
            "front",
            name);
}

static void read_lines(struct reader *reader, struct pf_source *source, struct pf_buffer *input)
{
    struct pf_decoder *decoder = &reader->decoder;
    for (;;) {
        char *fresh = pf_buffer_room(input, READ_SIZE);
        size_t got = pf_source_read(source, fresh, READ_SIZE);
        if (!got)
            return;
        memset(fresh + got, 0, PF_SLACK);
        input->size += got;
        if (input->size > LINE_LIMIT || decoder->spelled->arena.size > BLOCK_LIMIT)
            pf_fail_corrupt(decoder);
        const char *last_newline = memrchr(fresh, '\n', got);
        if (!last_newline)
            continue;
        read_whole_lines(reader, input->bytes, last_newline + 1);
        pf_buffer_drop(input, (size_t)(last_newline + 1 - input->bytes));
    }
}

void pf_read_stream(struct pf_source *source, struct pf_consumer *out)
{
    refuse_other_input(source);
    struct pf_pool *pool = pf_pool_new();
    pool->keeps_repeats = true;
    struct reader reader = {
        .decoder = {.numbered = pool, .spelled = pool, .name = pf_source_name(source)}, .out = out};
    struct pf_buffer input = {0};

    read_lines(&reader, source, &input);
    check_problem(source);
    if (input.size)
        pf_fail("%s ends inside a record: the stage before this one failed, or the stream was cut",
                pf_source_name(source));
    if (reader.in_stream)
        note_cut(&reader);

    free(input.bytes);
    pf_decoder_release(&reader.decoder);
    pf_pool_free(pool);
}
