#include "stream/reader.h"

#include "base/text.h"
#include "record/rows.h"
#include "stream/block.h"
#include "stream/version1.h"

enum { WORTH_A_JOB = 16 * 1024 };

struct reader {
    struct pf_sequence sequence;
    struct pf_rows rows;
};

struct decoding {
    struct pf_job job;
    struct reader *reader;
    struct pf_block_header header;
    struct pf_buffer escapes;
    struct pf_batch *batch;
    bool is_sound;
};

bool pf_is_stream(struct pf_slice start)
{
    return pf_slice_starts(start, PF_STREAM_MAGIC);
}

static void decode(struct pf_job *job)
{
    struct decoding *decoding = (struct decoding *)job;
    struct pf_batch *batch = decoding->batch;
    decoding->is_sound = pf_unescape_block(batch, pf_buffer_slice(&decoding->escapes)) &&
                         pf_batch_open(batch, decoding->header.count) && pf_batch_is_sound(batch) &&
                         batch->columns->stride == decoding->header.stride &&
                         pf_batch_is_marks(batch) == !!(decoding->header.flags & PF_BLOCK_MARKS);
    if (decoding->is_sound)
        pf_prepare_batch(decoding->reader->sequence.out, batch);
}

static void deliver(struct pf_job *job)
{
    struct decoding *decoding = (struct decoding *)job;
    struct reader *reader = decoding->reader;
    if (!decoding->is_sound)
        pf_fail_corrupt_stream(&reader->sequence);
    pf_put_batch(&reader->rows, decoding->batch, reader->sequence.out);
    pf_batch_release(decoding->batch);
    free(decoding->escapes.bytes);
    free(decoding);
}

/* `head` leaves the first lines of a block, and `cat` may put another stream after them. So this
 * takes the rows that are in order, and gives the rest back. Returns their count. */
static size_t take_rows(struct pf_sequence *sequence, const struct pf_block_header *header,
                        struct pf_batch *batch)
{
    size_t got = pf_source_fill(sequence->source, batch->bytes, batch->size);
    size_t heap_size = batch->size - header->count * header->stride;
    if (got < (header->flags & PF_BLOCK_MARKS ? batch->size : heap_size + header->stride))
        pf_fail_inside_record(sequence);
    if (header->flags & PF_BLOCK_MARKS)
        return header->count;
    size_t count = pf_take_block_rows(batch->bytes + heap_size, header->stride,
                                      (got - heap_size) / header->stride);
    if (!count)
        pf_fail_corrupt_stream(sequence);
    batch->size = heap_size + count * header->stride;
    if (got > batch->size)
        pf_source_unread(sequence->source,
                         (struct pf_slice){batch->bytes + batch->size, got - batch->size});
    memset(batch->bytes + batch->size, 0, PF_SLACK);
    sequence->next += count;
    sequence->lines += count - 1;
    return count;
}

/* True if the block is whole. */
static bool read_batch(struct reader *reader, struct pf_block_header header)
{
    struct pf_sequence *sequence = &reader->sequence;
    struct decoding *decoding = PF_NEW(struct decoding);
    *decoding = (struct decoding){.job = {.run = decode, .finish = deliver},
                                  .reader = reader,
                                  .header = header,
                                  .batch = pf_batch_new(header.batch_size)};
    pf_source_append(sequence->source, &decoding->escapes, header.escapes_size);
    size_t count = decoding->header.count = take_rows(sequence, &header, decoding->batch);
    if (header.batch_size < WORTH_A_JOB && !sequence->queue.count) {
        decode(&decoding->job);
        deliver(&decoding->job);
    } else {
        pf_queue_submit(&sequence->queue, &decoding->job);
    }
    return count == header.count;
}

static struct pf_block_header read_header(struct pf_sequence *sequence)
{
    struct pf_block_header header;
    struct pf_slice bytes = pf_source_peek(sequence->source, PF_BLOCK_HEADER_SIZE + 1);
    if (bytes.size <= PF_BLOCK_HEADER_SIZE)
        pf_fail_inside_record(sequence);
    if (!pf_read_block_header(bytes.bytes, &header))
        pf_fail_corrupt_stream(sequence);
    pf_source_skip(sequence->source,
                   PF_BLOCK_HEADER_SIZE + (bytes.bytes[PF_BLOCK_HEADER_SIZE] == PF_BLOCK_PAD));
    pf_sequence_enter(sequence, header.records_before, header.flags & PF_BLOCK_FIRST,
                      header.flags & PF_BLOCK_STANDALONE);
    sequence->in_stream = !(header.flags & PF_BLOCK_LAST);
    return header;
}

/* Reads blocks from the start of a line until one ends a line. */
static void read_blocks(struct reader *reader)
{
    struct pf_sequence *sequence = &reader->sequence;
    for (bool starts_line = true;; starts_line = false) {
        struct pf_block_header header = read_header(sequence);
        if (header.flags & PF_BLOCK_FIRST && !starts_line)
            pf_fail_corrupt_stream(sequence);
        bool is_whole = !header.count || read_batch(reader, header);
        struct pf_slice next = pf_source_peek(sequence->source, PF_MAGIC_SIZE);
        if (pf_slice_starts(next, "\n"))
            break;
        if (next.size < PF_MAGIC_SIZE)
            pf_fail_inside_record(sequence);
        if (!is_whole || !pf_is_stream(next))
            pf_fail_corrupt_stream(sequence);
    }
    pf_source_skip(sequence->source, 1);
    sequence->lines++;
}

static void refuse_other_input(struct pf_source *source)
{
    struct pf_slice start = pf_source_peek(source, PF_BLOCK_HEADER_SIZE);
    const char *name = pf_source_name(source);
    if (!start.size)
        pf_fail("%s%s%s", name, pf_source_problem(source) ? ": " : " is empty: ",
                pf_source_problem(source) ? pf_source_problem(source)
                                          : "the stage before this one failed, or wrote nothing");
    if (start.bytes[0] == PF_STREAM_MAGIC[0] || !pf_utf8_prefix(start))
        return; /* a stream, or binary like the middle of one: the caller judges it */
    if (start.bytes[0] == '[' || start.bytes[0] == '{')
        pf_fail("%s holds JSON, not records; put pf-parse in front", name);
    pf_fail("%s holds text, not records; add -b to the pf tool that wrote it, or put pf-parse in "
            "front",
            name);
}

void pf_read_stream(struct pf_source *source, struct pf_consumer *out)
{
    struct reader reader = {.sequence = {.source = source, .out = out}};
    struct pf_sequence *sequence = &reader.sequence;
    refuse_other_input(source);
    for (struct pf_slice line; (line = pf_source_peek(source, PF_SLACK)).size;) {
        if (line.size < PF_SLACK && !memchr(line.bytes, '\n', line.size))
            pf_fail_inside_record(sequence);
        if (!pf_is_stream(line))
            pf_fail_missing_lines(sequence);
        int version = line.bytes[PF_MAGIC_SIZE] & 0xff;
        if (version > PF_STREAM_VERSION && version != '\n')
            pf_fail("%s: the stream has format version %d, and this pf reads up to %d; upgrade pf",
                    pf_source_name(source), version, PF_STREAM_VERSION);
        if (version == 1)
            pf_read_version_1(sequence);
        else
            read_blocks(&reader);
    }
    pf_sequence_finish(sequence);
    pf_rows_release(&reader.rows);
}
