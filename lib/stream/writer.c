#include "stream/writer.h"

#include "base/varint.h"
#include "stream/encode.h"
#include "stream/format.h"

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
    bool line_has_record;
    size_t marks_in_line;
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
    writer->costliest = 0;
}

/* A write that is cut off stops at the end of a sector. No line ends there, so that such a cut
 * never looks like one by `head`. */
PF_INLINE void end_line(struct pf_sink *sink)
{
    if (PF_UNLIKELY((sink->offset + sink->buffer.size + 1) % SECTOR == 0))
        pf_append_byte(&sink->buffer, PF_ITEM_PAD);
    pf_append_byte(&sink->buffer, '\n');
}

PF_INLINE void next_line(struct writer *writer)
{
    struct pf_buffer *out = &writer->sink->buffer;
    end_line(writer->sink);
    writer->line++;
    writer->marks_in_line = 0;
    /* The next block must restate the current path. Growing with it keeps deep stacks linear. */
    if (writer->standalone || writer->encoder.spelled > BLOCK_BUDGET + 2 * writer->costliest) {
        start_block(writer);
    } else {
        pf_store64(out->bytes + out->size, pf_line_number_bytes(writer->line));
        out->size += PF_LINE_NUMBER_SIZE;
    }
}

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct writer *writer = (struct writer *)consumer;
    if (PF_LIKELY(record->kind != PF_MARK)) {
        if (PF_LIKELY(writer->line_has_record))
            next_line(writer);
        writer->line_has_record = true;
    } else if (++writer->marks_in_line > MARKS_PER_LINE) {
        next_line(writer);
        writer->line_has_record = false;
    }
    size_t before = writer->encoder.spelled;
    pf_encode_for_stream(&writer->encoder, record);
    writer->costliest = PF_MAX(writer->costliest, writer->encoder.spelled - before);
    pf_sink_wrote(writer->sink);
}

static void close_writer(struct pf_consumer *consumer)
{
    struct writer *writer = (struct writer *)consumer;
    pf_append_byte(&writer->sink->buffer, PF_ITEM_END);
    end_line(writer->sink);
    free(writer);
}

struct pf_consumer *pf_writer_open(struct pf_sink *sink, bool standalone)
{
    struct writer *writer = PF_NEW(struct writer);
    *writer = (struct writer){.consumer = {put, close_writer},
                              .sink = sink,
                              .encoder.out = &sink->buffer,
                              .standalone = standalone};
    start_block(writer);
    pf_sink_flush(sink);
    return &writer->consumer;
}
