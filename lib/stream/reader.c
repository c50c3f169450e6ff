#include "stream/reader.h"

#include "base/text.h"
#include "base/varint.h"
#include "model/mark.h"
#include "stream/decode.h"
#include "stream/format.h"

enum { READ_SIZE = 128 * 1024, LINE_LIMIT = 512 << 20, BLOCK_LIMIT = 1 << 30 };

struct reader {
    struct pf_decoder decoder;
    struct pf_consumer *out;
    uint64_t line;       /* the number that the next line should have */
    uint64_t lines_read; /* for messages */
    bool in_stream;      /* one has begun and not ended */
    bool standalone, is_loose, noted_cut;
};

bool pf_is_stream(struct pf_slice start)
{
    return pf_slice_starts(start, PF_STREAM_MAGIC);
}

static _Noreturn void fail_missing_lines(const struct reader *reader)
{
    pf_fail("%s: lines are missing before line %llu, or it is no record; to use tail, split, shuf "
            "or grep on records, put pf-cat --standalone in front",
            reader->decoder.name, (unsigned long long)reader->lines_read + 1);
}

static void loosen(struct reader *reader)
{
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
    reader->line = line;
    reader->standalone = standalone;
    reader->in_stream = true;
    pf_pool_clear(decoder->spelled);
    decoder->last_ts = 0;
    return at;
}

PF_INLINE const char *read_line(struct reader *reader, const char *at)
{
    struct pf_decoder *decoder = &reader->decoder;
    if (PF_LIKELY((pf_load64(at) & 0xffffff) == pf_line_number_bytes(reader->line) &&
                  reader->in_stream))
        at += PF_LINE_NUMBER_SIZE;
    else
        at = start_block(reader, at);
    do {
        struct pf_record record;
        if (PF_UNLIKELY(at >= decoder->end))
            pf_fail_corrupt(decoder);
        if (PF_LIKELY(*at & PF_ITEM_RECORD)) {
            at = pf_decode(decoder, at, &record);
            if (PF_UNLIKELY(at >= decoder->end))
                pf_fail_corrupt(decoder);
            pf_put(reader->out, &record);
        } else if (*at == PF_ITEM_END || *at == PF_ITEM_PAD) {
            reader->in_stream &= *at++ != PF_ITEM_END;
        } else {
            pf_fail_corrupt(decoder);
        }
    } while (*at != '\n');
    reader->line++;
    reader->lines_read++;
    return at + 1;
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
    if (start.size > PF_LINE_NUMBER_SIZE && (pf_load64(start.bytes) & 0x808080) == 0x808080 &&
        pf_utf8_prefix(start) < PF_LINE_NUMBER_SIZE)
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
        const char *last_newline = memrchr(fresh, '\n', got), *at = input->bytes;
        if (!last_newline)
            continue;
        decoder->end = last_newline + 1;
        while (at < decoder->end)
            at = read_line(reader, at);
        pf_buffer_drop(input, (size_t)(at - input->bytes));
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
