/* The batches wait in a backlog while each kind of cause makes its joins. On the way out, only
 * those with findings are rebuilt. */
#include "causes/link.h"

#include "causes/cause.h"
#include "io/workers.h"
#include "record/amend.h"
#include "record/link_fields.h"
#include "record/mark.h"
#include "table/backlog.h"

static struct pf_cause *(*const kinds[])(struct pf_linkage *) = {pf_device_work_open, pf_mpi_open};

enum { KINDS = PF_COUNT(kinds) };

struct linker {
    struct pf_consumer consumer, amender, *out;
    struct pf_linkage linkage;
    struct pf_cause *causes[KINDS];
    struct pf_batcher batcher;
    struct pf_backlog backlog;
    int64_t place; /* of the next row: on the way in, and then on the way out */
    struct pf_queue queue;
    struct pf_rows rows;
};

/* `prepared` starts with this, and ends with the definitions of the terms. */
struct sections {
    struct {
        size_t start, end;
    } notes[KINDS];
};

static void prepare(const struct pf_consumer *consumer, struct pf_batch *batch)
{
    const struct linker *linker = (const struct linker *)consumer;
    struct pf_buffer *out = &batch->prepared;
    struct pf_terms terms = pf_terms_of(batch);
    struct sections sections;
    pf_append_repeated(out, 0, sizeof sections);
    for (size_t i = 0; i < KINDS; i++) {
        pf_append_repeated(out, 0, -out->size % sizeof(int64_t));
        sections.notes[i].start = out->size;
        linker->causes[i]->prepare(batch, &terms, out);
        sections.notes[i].end = out->size;
    }
    pf_append(out, pf_buffer_slice(&terms.definitions));
    memcpy(out->bytes, &sections, sizeof sections);
    pf_terms_release(&terms);
}

static void take_batch(struct pf_consumer *consumer, struct pf_batch *batch)
{
    struct linker *linker = (struct linker *)consumer;
    if (!batch->prepared.size)
        prepare(consumer, batch);
    struct pf_slice prepared = pf_buffer_slice(&batch->prepared);
    const struct sections *sections = (const void *)prepared.bytes;
    pf_glossary_learn(&linker->linkage.findings.glossary,
                      pf_slice_from(prepared, sections->notes[KINDS - 1].end));
    for (size_t i = 0; i < KINDS; i++)
        linker->causes[i]->take(linker->causes[i], batch, linker->place,
                                pf_slice_between(prepared.bytes + sections->notes[i].start,
                                                 prepared.bytes + sections->notes[i].end));
    pf_batch_unprepare(batch);
    linker->place += (int64_t)batch->count;
    pf_put_batch(&linker->rows, batch, &linker->backlog.consumer);
}

static void put_batch(struct pf_consumer *consumer, struct pf_batch *batch)
{
    pf_batcher_flush(&((struct linker *)consumer)->batcher);
    take_batch(consumer, batch);
}

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct linker *linker = (struct linker *)consumer;
    if (record->kind != PF_MARK) {
        pf_batcher_put(&linker->batcher, record);
        return;
    }
    if (pf_is_mark(record, PF_MARK_LOOSE))
        pf_fail("linking needs each track in order, but the records were %s; link before that",
                pf_loose_cause(record));
    pf_batcher_flush(&linker->batcher);
    for (size_t i = 0; i < KINDS; i++)
        if (linker->causes[i]->take_mark)
            linker->causes[i]->take_mark(linker->causes[i], record);
    pf_put(&linker->backlog.consumer, record);
}

struct amending {
    struct pf_job job;
    struct linker *linker;
    struct pf_batch *batch, *additions, *result;
    pf_row_list rows;
};

static void amend(struct pf_job *job)
{
    struct amending *amending = (struct amending *)job;
    if (amending->additions)
        amending->result =
            pf_batch_amend(amending->batch, amending->additions, amending->rows.items);
    const struct pf_shifts *shifts = &amending->linker->linkage.findings.shifts;
    if (shifts->list.count) {
        struct pf_batch *amended = amending->result;
        amending->result = pf_shift_batch(shifts, amended ? amended : amending->batch);
        pf_batch_release(amended);
    }
    pf_prepare_batch(amending->linker->out, amending->result ? amending->result : amending->batch);
}

static void deliver(struct pf_job *job)
{
    struct amending *amending = (struct amending *)job;
    pf_put_batch(&amending->linker->rows, amending->result ? amending->result : amending->batch,
                 amending->linker->out);
    pf_batch_release(amending->batch);
    pf_batch_release(amending->additions);
    pf_batch_release(amending->result);
    free(amending->rows.items);
    free(amending);
}

static void release_batch(struct pf_consumer *amender, struct pf_batch *batch)
{
    struct linker *linker = PF_OWNER(struct linker, amender, amender);
    struct amending *amending = PF_NEW(struct amending);
    *amending = (struct amending){
        {.run = amend, .finish = deliver}, linker, .batch = pf_batch_retain(batch)};
    amending->additions =
        pf_findings_for(&linker->linkage.findings, batch, linker->place, &amending->rows);
    linker->place += (int64_t)batch->count;
    pf_queue_submit(&linker->queue, &amending->job);
}

static void release_mark(struct pf_consumer *amender, const struct pf_record *mark)
{
    struct linker *linker = PF_OWNER(struct linker, amender, amender);
    pf_queue_drain(&linker->queue);
    pf_put_shifted_mark(&linker->linkage.findings.shifts, mark, linker->out);
}

static void finish_findings(struct linker *linker)
{
    bool has_any = false;
    for (size_t i = 0; i < KINDS; i++)
        has_any |= linker->causes[i]->close(linker->causes[i]);
    if (!has_any)
        pf_note("nothing to link: the input has no device work and no communication; record the "
                "GPU's activity too, and parse without --raw");
    struct pf_buffer names = {0};
    struct pf_row_builder mark = {0};
    pf_findings_finish(&linker->linkage.findings, &names);
    pf_mark_start(&mark, PF_MARK_LINKED);
    pf_row_builder_set_string(&mark, PF_LINKED_FIELDS, pf_buffer_string(&names));
    if (linker->linkage.joins_ranks)
        pf_row_builder_set(&mark, PF_LINKED_RANKS, pf_integer(1));
    pf_mark_put(&mark, linker->out);
    pf_row_builder_release(&mark);
    free(names.bytes);
}

static void close_linker(struct pf_consumer *consumer)
{
    struct linker *linker = (struct linker *)consumer;
    pf_batcher_flush(&linker->batcher);
    finish_findings(linker);
    linker->place = 0;
    pf_backlog_flush(&linker->backlog, &linker->amender);
    pf_queue_drain(&linker->queue);

    pf_backlog_release(&linker->backlog);
    pf_builder_release(&linker->batcher.builder);
    pf_rows_release(&linker->rows);
    pf_findings_release(&linker->linkage.findings);
    pf_store_free(linker->linkage.store);
    free(linker);
}

struct pf_consumer *pf_linker_open(struct pf_spill spill, struct pf_consumer *out)
{
    struct linker *linker = PF_NEW(struct linker);
    struct pf_spill for_glossary = pf_spill_share(spill, 16);
    spill.memory -=
        spill.memory / 3; /* each of many tables also holds rows that it has yet to sort */
    struct pf_store *store = pf_store_new(spill);
    *linker = (struct linker){
        {.put = put, .close = close_linker, .put_batch = put_batch, .prepare = prepare},
        {.put = release_mark, .put_batch = release_batch},
        out,
        {store, .findings = pf_findings_new(store, for_glossary)},
        .batcher = {.take = take_batch, .owner = &linker->consumer}};
    pf_backlog_init(&linker->backlog, store, NULL);
    for (size_t i = 0; i < KINDS; i++)
        linker->causes[i] = kinds[i](&linker->linkage);
    return &linker->consumer;
}
