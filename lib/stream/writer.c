#include "stream/writer.h"

#include "stream/encode.h"

enum {
    BLOCK_BUDGET = 4 << 20, /* of atoms */
    MARKS_PER_LINE = 1 << 16,
    SECTOR = 512,
};

struct writer {
    struct pf_consumer consumer;
    struct pf_sink *sink;
    struct pf_encoder encoder;
    bool standalone;
    uint64_t line;
    uint32_t label;
    bool line_has_record;
    bool is_routine; /* the line has a record, and the block goes on after it */
    size_t marks_in_line;
    size_t spelled;   /* before the record in hand */
    size_t costliest; /* the most that one record of this block has spelled */
};

static void start_block(struct writer *writer)
{
    struct pf_buffer *out = &writer->sink->buffer;
    pf_append_string(out, PF_STREAM_MAGIC);
    char *start = pf_buffer_room(out, 2 + PF_VARINT_MAX), *at = start;
    *at++ = PF_STREAM_VERSION;
    *at++ = writer->standalone ? PF_BLOCK_STANDALONE : 0;
    out->size += (size_t)(pf_put_varint(at, writer->line) - start);
    pf_encoder_start_block(&writer->encoder);
    writer->spelled = writer->costliest = 0;
}

/* A write that is cut off stops at the end of a sector. No line ends there, so that such a cut
 * never looks like one by `head`. */
PF_INLINE char *end_line(const struct pf_sink *sink, char *at)
{
    if (PF_UNLIKELY((sink->offset + sink->buffer.size + 1) % SECTOR == 0))
        *at++ = PF_ITEM_PAD;
    *at = '\n';
    return at + 1;
}

PF_INLINE char *next_line(struct writer *writer, char *at)
{
    at = end_line(writer->sink, at);
    writer->line++;
    writer->label = pf_next_line_label(writer->label);
    pf_store64(at, writer->label);
    return at + PF_LINE_LABEL_SIZE;
}

/* The next block must restate the current path. Growing with that keeps deep stacks linear. */
static bool block_is_full(const struct writer *writer)
{
    return writer->standalone || writer->spelled > BLOCK_BUDGET + 2 * writer->costliest;
}

/* Marks share a line with a record, so that lines count records. */
PF_APART char *find_place(struct writer *writer, bool is_mark)
{
    struct pf_buffer *out = &writer->sink->buffer;
    writer->marks_in_line = is_mark ? writer->marks_in_line + 1 : 0;
    if (is_mark ? writer->marks_in_line > MARKS_PER_LINE : writer->line_has_record) {
        char *at = next_line(writer, pf_buffer_room(out, PF_HEAD_ROOM));
        out->size = (size_t)(at - out->bytes);
        if (block_is_full(writer)) {
            out->size -= PF_LINE_LABEL_SIZE;
            start_block(writer);
        }
        writer->marks_in_line = 0;
        writer->line_has_record = false;
    }
    writer->line_has_record |= !is_mark;
    writer->is_routine = !is_mark && !block_is_full(writer);
    return pf_buffer_room(out, PF_HEAD_ROOM);
}

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct writer *writer = (struct writer *)consumer;
    char *at = PF_LIKELY(writer->is_routine && record->kind != PF_MARK)
                   ? next_line(writer, pf_buffer_room(&writer->sink->buffer, PF_HEAD_ROOM))
                   : find_place(writer, record->kind == PF_MARK);
    pf_encode(&writer->encoder, false, at, record);
    if (PF_UNLIKELY(writer->encoder.spelled != writer->spelled)) {
        writer->costliest = PF_MAX(writer->costliest, writer->encoder.spelled - writer->spelled);
        writer->spelled = writer->encoder.spelled;
        writer->is_routine &= !block_is_full(writer);
    }
    pf_sink_wrote(writer->sink);
}

static void close_writer(struct pf_consumer *consumer)
{
    struct writer *writer = (struct writer *)consumer;
    struct pf_buffer *out = &writer->sink->buffer;
    pf_append_byte(out, PF_ITEM_END);
    char *end = end_line(writer->sink, pf_buffer_room(out, 2));
    out->size = (size_t)(end - out->bytes);
    free(writer);
}

struct pf_consumer *pf_writer_open(struct pf_sink *sink, bool standalone)
{
    struct writer *writer = PF_NEW(struct writer);
    *writer = (struct writer){.consumer = {put, close_writer},
                              .sink = sink,
                              .encoder.out = &sink->buffer,
                              .standalone = standalone,
                              .label = pf_line_label(0)};
    start_block(writer);
    pf_sink_flush(sink);
    return &writer->consumer;
}
