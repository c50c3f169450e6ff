/* Divides the input into files. A large file is nested on all threads at once; small ones are
 * nested side by side, each as one job. */
#include "calls/nest/nest.h"

#include "calls/nest/held.h"
#include "calls/nest/late_unit.h"
#include "calls/nest/regroup.h"
#include "record/entry.h"
#include "table/backlog.h"

/* Smaller batches, such as the lines of a standalone stream, are joined first. */
enum { FEW_ROWS = 256 };

struct nester {
    struct pf_consumer consumer, by_file, *out;
    struct pf_consumer *regrouper; /* once the input is loose */
    struct pf_store *store;
    struct pf_batcher batcher;
    struct pf_rows rows;
    struct file *file,
        *last_file; /* the current one, and the latest in flight; either may be NULL */
    struct pf_queue small_files;
    size_t last_size, size_limit; /* of the last file's batches, and of a small file's */
    struct pf_file_facts totals;
};

struct file {
    struct pf_job job;
    struct pf_consumer holder;
    struct nester *nester;
    struct pf_buffer name;
    size_t size;
    bool is_small;                                /* so far: its batches then wait in `input` */
    struct pf_backlog input, output, later_marks; /* the last came while it was in flight */
    struct pf_held held;
    struct pf_file_facts stated; /* its format is NULL if the file's mark did not come */
};

static void hold(struct pf_consumer *holder, struct pf_batch *batch)
{
    pf_hold(&PF_OWNER(struct file, holder, holder)->held, batch);
}

static void apply_mark(struct pf_file_facts *facts, const struct pf_file_facts *stated)
{
    struct pf_file_facts seen = *facts;
    *facts = *stated;
    /* The mark's first time is better, if it has one: only the reader knows which spans had none.
     */
    if (stated->first > stated->last)
        facts->first = seen.first;
    facts->last = PF_MAX(facts->last, seen.last);
    facts->tracks = facts->spans = facts->open_spans = facts->overlaps = facts->device_overlaps = 0;
}

static void nest_file(struct pf_job *job)
{
    struct file *file = (struct file *)job;
    struct pf_held *held = &file->held;
    struct pf_file_facts *facts = &held->facts;
    struct pf_consumer *out = job->is_in_turn ? file->nester->out : &file->output.consumer;
    pf_backlog_flush(&file->input, &file->holder);
    pf_queue_drain(&held->queue);
    if (file->stated.format)
        apply_mark(facts, &file->stated);
    bool has_times = facts->first <= facts->last, has_late_unit = facts->late & PF_LATE_UNIT;
    if (has_late_unit && has_times) {
        facts->first = pf_rescale(facts, facts->first);
        facts->last = pf_rescale(facts, facts->last);
    } else if (has_late_unit && held->earliest != INT64_MAX) {
        held->earliest = pf_rescale(facts, held->earliest);
    }
    if (has_late_unit)
        out = pf_tally_rescaler_open(facts, out);
    pf_pair(held);
    pf_walk(held, out);
    if (has_late_unit)
        pf_close(out);
    pf_held_release(held);

    facts->first += has_times ? facts->clock_base : 0;
    facts->last += has_times ? facts->clock_base : 0;
    facts->late = facts->clock_base = facts->unit = 0;
    facts->is_nested = true;
}

static void put_file(struct pf_job *job)
{
    struct file *file = (struct file *)job;
    struct nester *nester = file->nester;
    const struct pf_file_facts *facts = &file->held.facts;
    pf_backlog_flush(&file->output, nester->out);
    if (file->stated.format)
        pf_put_file_mark(nester->out, facts);
    pf_backlog_flush(&file->later_marks, nester->out);
    if (nester->last_file == file)
        nester->last_file = NULL;
    nester->totals.open_spans += facts->open_spans;
    nester->totals.overlaps += facts->overlaps;
    nester->totals.device_overlaps += facts->device_overlaps;
    nester->totals.unmatched_ends += facts->unmatched_ends;
    pf_backlog_release(&file->input);
    pf_backlog_release(&file->output);
    pf_backlog_release(&file->later_marks);
    free((char *)file->stated.format);
    free(file->name.bytes);
    free(file);
}

static void treat_as_large(struct file *file)
{
    pf_queue_drain(&file->nester->small_files);
    pf_backlog_flush(&file->input, &file->holder);
    file->is_small = false;
}

static void take_batch(struct pf_consumer *consumer, struct pf_batch *batch)
{
    struct nester *nester = (struct nester *)consumer;
    struct file *file = nester->file;
    if ((file->size += batch->size) > nester->size_limit && file->is_small)
        treat_as_large(file);
    if (file->is_small)
        file->input.consumer.put_batch(&file->input.consumer, batch);
    else
        pf_hold(&file->held, batch);
}

static void end_file(struct nester *nester)
{
    struct file *file = nester->file;
    if (!file)
        return;
    pf_batcher_flush(&nester->batcher);
    bool is_small = file->is_small;
    nester->last_size = file->size;
    nester->last_file = file;
    nester->file = NULL;
    pf_queue_submit(&nester->small_files, &file->job);
    if (!is_small)
        pf_queue_drain(&nester->small_files);
}

static struct file *enter_file(struct nester *nester, struct pf_slice name)
{
    if (nester->file && pf_slice_equal(pf_buffer_slice(&nester->file->name), name))
        return nester->file;
    end_file(nester);
    struct file *file = PF_NEW(struct file);
    *file = (struct file){.job = {.run = nest_file, .finish = put_file},
                          .holder.put_batch = hold,
                          .nester = nester,
                          .is_small = nester->last_size < nester->size_limit};
    pf_append(&file->name, name);
    pf_backlog_init(&file->input, nester->store, NULL);
    pf_backlog_init(&file->output, nester->store, nester->out);
    pf_backlog_init(&file->later_marks, nester->store, NULL);
    pf_held_init(&file->held, nester->store);
    file->held.is_loose = nester->regrouper;
    if (!file->is_small)
        treat_as_large(file);
    return nester->file = file;
}

/* Takes an event or a file's mark. */
static void put_by_file(struct pf_consumer *by_file, const struct pf_record *record)
{
    struct nester *nester = PF_OWNER(struct nester, by_file, by_file);
    struct pf_file_facts stated;
    if (pf_is_event(record)) {
        enter_file(nester, pf_text_slice(record->track->file));
        pf_batcher_put(&nester->batcher, record);
    } else if (pf_read_file_mark(record, &stated)) {
        struct file *file = enter_file(nester, pf_slice_of(stated.file));
        file->stated = stated;
        file->stated.file = pf_buffer_string(&file->name);
        file->stated.format = pf_copy_string(pf_slice_of(stated.format));
        end_file(nester);
    }
}

static void loosen(struct nester *nester)
{
    struct file *file = nester->file;
    if (file) {
        pf_batcher_flush(&nester->batcher);
        treat_as_large(file);
        file->held.is_loose = true;
    }
    nester->regrouper = pf_regrouper_open(
        nester->store, file ? pf_buffer_slice(&file->name) : pf_slice_of(""), &nester->by_file);
}

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct nester *nester = (struct nester *)consumer;
    if (pf_is_event(record) || pf_is_mark(record, PF_MARK_FILE)) {
        pf_put(nester->regrouper ? nester->regrouper : &nester->by_file, record);
    } else if (pf_is_mark(record, PF_MARK_LOOSE)) {
        if (!nester->regrouper)
            loosen(nester);
    } else if (record->kind == PF_MARK && nester->last_file) {
        /* Most files start with a mark of their dialect, which must not wait for the file before.
         */
        pf_put(&nester->last_file->later_marks.consumer, record);
    } else {
        pf_queue_drain(&nester->small_files);
        pf_put(nester->out, record);
    }
}

/* False unless all rows are events of one file. */
static bool find_file(struct pf_batch *batch, struct pf_slice *file)
{
    const struct pf_entries *parts = &batch->dicts[PF_COLUMN_PART];
    for (size_t id = 1; id < parts->count; id++) {
        struct pf_slice name = pf_decode_part(pf_entry(parts, id)).file;
        if (id > 1 && !pf_slice_equal(name, *file))
            return false;
        *file = name;
    }
    return parts->count > 1 && pf_batch_kinds(batch) < 1U << PF_ROW;
}

static void put_batch(struct pf_consumer *consumer, struct pf_batch *batch)
{
    struct nester *nester = (struct nester *)consumer;
    struct pf_slice file;
    if (nester->regrouper || batch->count < FEW_ROWS || !find_file(batch, &file)) {
        pf_put_rows(&nester->rows, batch, consumer);
        return;
    }
    enter_file(nester, file);
    pf_batcher_flush(&nester->batcher);
    take_batch(consumer, batch);
}

static void tell(int64_t count, const char *thing, const char *fate)
{
    if (count)
        pf_note("%lld %s%s %s", (long long)count, thing, pf_plural(count), fate);
}

static void close_nester(struct pf_consumer *consumer)
{
    struct nester *nester = (struct nester *)consumer;
    const struct pf_file_facts *totals = &nester->totals;
    if (nester->regrouper)
        pf_close(nester->regrouper);
    end_file(nester);
    pf_queue_drain(&nester->small_files);
    tell(totals->open_spans, "open span", "had no end, and ran as long as possible");
    tell(totals->overlaps, "overlap", "of spans that do not nest; both were kept");
    tell(totals->device_overlaps, "device span",
         "lay within other work of the same stream, which is not its caller");
    tell(totals->unmatched_ends, "unmatched end", "had no begin");
    pf_builder_release(&nester->batcher.builder);
    pf_rows_release(&nester->rows);
    pf_store_free(nester->store);
    free(nester);
}

struct pf_consumer *pf_nester_open(struct pf_spill spill, struct pf_consumer *out)
{
    struct nester *nester = PF_NEW(struct nester);
    *nester = (struct nester){
        .consumer = {.put = put, .close = close_nester, .put_batch = put_batch},
        .by_file.put = put_by_file,
        .out = out,
        .store = pf_store_new(spill),
        .batcher = {.take = take_batch, .owner = &nester->consumer},
        .small_files.has_long_jobs = true,
        .last_size = SIZE_MAX, /* the first may be the only one */
        /* The small files in flight get half the memory, and each takes about three times its size.
         */
        .size_limit = pf_threads() > 1 ? spill.memory / 6 / pf_jobs_in_flight() : 0};
    return &nester->consumer;
}
