/* A newline goes out only with the line that follows it, and always at an even offset. A write that
 * is cut off, by a signal or a full disk, stops at an even size, and so inside a line. That is how
 * the next stage tells a failure here from a deliberate cut by `head`. */
#include "stream/writer.h"

#include "record/rows.h"
#include "stream/block.h"

struct writer {
    struct pf_consumer consumer;
    struct pf_sink *sink;
    struct pf_batcher batcher;
    unsigned flags;
    uint64_t records;
    struct pf_buffer encoded;
};

static void write_header(struct writer *writer, struct pf_block_header header)
{
    bool has_records = header.count && !(header.flags & PF_BLOCK_MARKS);
    bool starts_line = has_records && writer->records;
    header.flags |= writer->flags;
    header.records_before = writer->records;
    writer->records += has_records ? header.count : 0;
    if (starts_line)
        pf_append_byte(&writer->sink->buffer, '\n');
    pf_append_block_header(&writer->sink->buffer, header);
    if (!starts_line)
        pf_append_byte(&writer->sink->buffer, header.flags & PF_BLOCK_LAST ? '\n' : PF_BLOCK_PAD);
}

static void write_batch(struct pf_consumer *consumer, struct pf_batch *batch)
{
    struct writer *writer = (struct writer *)consumer;
    const struct pf_buffer *encoded = &batch->prepared;
    if (!encoded->size) {
        writer->encoded.size = 0;
        pf_encode_block(&writer->encoded, batch);
        encoded = &writer->encoded;
    }
    write_header(writer,
                 (struct pf_block_header){.flags = pf_batch_is_marks(batch) ? PF_BLOCK_MARKS : 0,
                                          .count = batch->count,
                                          .stride = batch->columns->stride,
                                          .escapes_size = encoded->size - batch->size,
                                          .batch_size = batch->size});
    pf_sink_write(writer->sink, pf_buffer_slice(encoded));
}

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct writer *writer = (struct writer *)consumer;
    pf_batcher_put(&writer->batcher, record);
    if (writer->flags & PF_BLOCK_STANDALONE)
        pf_batcher_flush(&writer->batcher);
}

static void prepare(const struct pf_consumer *consumer, struct pf_batch *batch)
{
    (void)consumer;
    pf_encode_block(&batch->prepared, batch);
}

static void put_batch(struct pf_consumer *consumer, struct pf_batch *batch)
{
    pf_batcher_flush(&((struct writer *)consumer)->batcher);
    write_batch(consumer, batch);
}

static void close_writer(struct pf_consumer *consumer)
{
    struct writer *writer = (struct writer *)consumer;
    pf_batcher_flush(&writer->batcher);
    write_header(writer, (struct pf_block_header){.flags = PF_BLOCK_LAST});
    pf_builder_release(&writer->batcher.builder);
    free(writer->encoded.bytes);
    free(writer);
}

struct pf_consumer *pf_writer_open(struct pf_sink *sink, bool standalone)
{
    struct writer *writer = PF_NEW(struct writer);
    *writer = (struct writer){.consumer = {.put = put,
                                           .close = close_writer,
                                           .put_batch = standalone ? NULL : put_batch,
                                           .prepare = standalone ? NULL : prepare},
                              .sink = sink,
                              .batcher = {.take = write_batch, .owner = &writer->consumer},
                              .flags = standalone ? PF_BLOCK_STANDALONE : 0};
    write_header(writer, (struct pf_block_header){.flags = PF_BLOCK_FIRST});
    pf_sink_flush(sink);
    return &writer->consumer;
}
