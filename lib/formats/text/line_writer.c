#include "formats/text/line_writer.h"

#include "io/workers.h"
#include "record/mark.h"

/* A batch with more text than this, as long paths make, is written in its turn. */
enum { TEXT_LIMIT = 12 << 20 };

static void prepare(const struct pf_consumer *consumer, struct pf_batch *batch)
{
    const struct pf_line_writer *writer = (const struct pf_line_writer *)consumer;
    pf_writer_copier *make_copy = writer->copy;
    struct pf_line_writer **own = &writer->copies[pf_thread_number()];
    if (!make_copy || pf_threads() == 1)
        return;
    if (!*own)
        *own = make_copy(writer, pf_sink_open_memory());
    struct pf_buffer *text = &(*own)->sink->buffer;
    for (size_t row = 0; row < batch->count && text->size < TEXT_LIMIT; row++) {
        struct pf_record record;
        pf_rows_read(&(*own)->rows, batch, row, &record);
        pf_put(&(*own)->consumer, &record);
    }
    if (text->size < TEXT_LIMIT) {
        batch->prepared = *text;
        *text = (struct pf_buffer){0};
        pf_buffer_room(text, batch->prepared.size);
    }
    text->size = 0;
}

static void put_batch(struct pf_consumer *consumer, struct pf_batch *batch)
{
    struct pf_line_writer *writer = (struct pf_line_writer *)consumer;
    if (!batch->prepared.size) {
        pf_put_rows(&writer->rows, batch, consumer);
        return;
    }
    writer->has_events |= pf_batch_kinds(batch) & ((1U << PF_ROW) - 1);
    pf_sink_write(writer->sink, pf_buffer_slice(&batch->prepared));
}

void pf_line_writer_init(struct pf_line_writer *writer, struct pf_sink *sink)
{
    writer->consumer.put_batch = put_batch;
    writer->consumer.prepare = prepare;
    writer->sink = sink;
    writer->copies = pf_allocate(PF_THREAD_LIMIT, sizeof *writer->copies);
}

void pf_line_writer_release(struct pf_line_writer *writer)
{
    for (size_t i = 0; i < PF_THREAD_LIMIT; i++) {
        struct pf_line_writer *copy = writer->copies[i];
        struct pf_sink *sink = copy ? copy->sink : NULL;
        if (copy) {
            pf_close(&copy->consumer);
            pf_sink_close(sink);
        }
    }
    free(writer->copies);
    pf_rows_release(&writer->rows);
}

bool pf_admit_to_text(struct pf_line_writer *writer, const struct pf_record *record)
{
    struct pf_file_facts facts;
    if (PF_LIKELY(record->kind != PF_MARK)) {
        writer->has_events |= pf_is_event(record);
        return true;
    }
    if (pf_read_file_mark(record, &facts)) {
        pf_refuse_late_facts(&facts, writer->has_events ? PF_LATE_ALL : 0);
        writer->has_events = false;
    }
    return false;
}
