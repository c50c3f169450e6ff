/* An external merge sort. Each batch is sorted by itself and kept as a run. When the store is full,
 * the runs in memory are merged into one long run on disk. */
#include "table/table.h"

#include "io/workers.h"
#include "record/selection.h"
#include "table/merge.h"

enum {
    OWN_SHARE = 16, /* of the budget: a table holds this much, however full others make the store */
    FAN_IN = 24,    /* how many runs on disk are read at a time, */
    PAGE_SHARE = 256, /* each by pages of this part of the budget */
    LEAST_PAGE = 32 * 1024,
    CACHED_HEAP = 32 * 1024,
    FEW_ROWS = 4096, /* up to this many are put as records, not as batches */
};

struct pf_table {
    struct pf_store *store;
    struct pf_key_columns key;
    PF_LIST(pf_sorted_run) runs; /* those on disk come first */
    size_t runs_on_disk, held, added;
    struct pf_merge *merge;

    /* For a row at a time. */
    struct pf_builder builder;
    struct pf_queue sorting;
    PF_LIST(struct pf_builder) spares; /* empty, but grown to their size */
    struct pf_rows rows;
    struct pf_piece piece; /* starts at `row` */
    struct pf_table_row row;
    bool is_peeked;
    struct pf_buffer last_text;
};

struct pf_table *pf_table_new_by(struct pf_store *store, const struct pf_key_columns *key)
{
    struct pf_table *table = PF_NEW(struct pf_table);
    table->store = store;
    table->key = *key;
    return table;
}

struct pf_table *pf_table_new(struct pf_store *store)
{
    static const struct pf_key_columns key = {
        {PF_COLUMN_MAJOR, PF_COLUMN_MIDDLE, PF_COLUMN_MINOR, PF_COLUMN_MINOR}};
    return pf_table_new_by(store, &key);
}

static void stop_reading(struct pf_table *table)
{
    pf_merge_free(table->merge);
    table->merge = NULL;
    table->piece = (struct pf_piece){0};
    table->is_peeked = false;
}

static void stop_sorting(struct pf_table *table)
{
    pf_queue_drain(&table->sorting);
    while (table->spares.count)
        pf_builder_release(&table->spares.items[--table->spares.count]);
}

static void drop_runs(struct pf_table *table, pf_sorted_run *runs, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        for (size_t page = 0; page < runs[i].count; page++)
            pf_store_drop(table->store, &runs[i].items[page]);
        free(runs[i].items);
    }
}

void pf_table_clear(struct pf_table *table)
{
    stop_reading(table);
    stop_sorting(table);
    drop_runs(table, table->runs.items, table->runs.count);
    table->runs.count = table->runs_on_disk = table->held = table->added = 0;
    pf_builder_clear(&table->builder);
}

void pf_table_free(struct pf_table *table)
{
    pf_table_clear(table);
    pf_builder_release(&table->builder);
    pf_rows_release(&table->rows);
    free(table->runs.items);
    free(table->spares.items);
    free(table->last_text.bytes);
    free(table);
}

/* The job that copies a stretch of merged rows into one batch: to go to disk, or else to `out`. */
struct copying {
    struct pf_job job;
    struct pf_table *table;
    pf_sorted_run *run;
    struct pf_consumer *out;
    struct pf_selection rows;
    struct pf_stored page;
};

static void copy_rows(struct pf_job *job)
{
    enum {
        RECORD_COLUMNS = (PF_COLUMN_BIT(PF_COLUMN_MAJOR) - 1) &
                         ~(PF_COLUMN_BIT(PF_COLUMN_TEXT) | PF_COLUMN_BIT(PF_COLUMN_PAYLOAD))
    };
    struct copying *copying = (struct copying *)job;
    struct pf_builder *builder = pf_scratch_builder();
    pf_gather(builder, &copying->rows, copying->out ? RECORD_COLUMNS : PF_ALL_COLUMNS);
    copying->page.batch = pf_builder_seal(builder);
    if (copying->out)
        pf_prepare_batch(copying->out, copying->page.batch);
    else
        copying->page = pf_store_spill(copying->table->store, copying->page.batch);
}

static void hand_over(struct pf_job *job)
{
    struct copying *copying = (struct copying *)job;
    if (copying->out) {
        pf_put_batch(&copying->table->rows, copying->page.batch, copying->out);
        pf_batch_release(copying->page.batch);
    } else {
        PF_PUSH(*copying->run) = copying->page;
    }
    pf_selection_release(&copying->rows);
    free(copying);
}

/* Copies all that is left of a merge, in batches of about `size` bytes. */
static void copy_merged(struct pf_merge *merge, struct copying model, size_t size)
{
    struct pf_queue queue = {0};
    model.job = (struct pf_job){.run = copy_rows, .finish = hand_over};
    for (struct pf_piece piece = {0}; piece.count || pf_merge_next(merge, &piece);) {
        struct copying *copying = PF_NEW(struct copying);
        *copying = model;
        for (size_t room; (piece.count || pf_merge_next(merge, &piece)) &&
                          (room = pf_selection_room(&copying->rows, piece, size));)
            pf_select(&copying->rows, pf_piece_take(&piece, room));
        pf_queue_submit(&queue, &copying->job);
    }
    pf_queue_drain(&queue);
}

static pf_sorted_run merge_to_disk(struct pf_table *table, pf_sorted_run *runs, size_t count)
{
    size_t page_size =
        PF_MIN(PF_MAX(pf_store_budget(table->store) / PAGE_SHARE, LEAST_PAGE), PF_BATCH_BYTES);
    struct pf_merge *merge = pf_merge_new(table->store, &table->key, runs, count, true);
    pf_sorted_run run = {0};
    copy_merged(merge, (struct copying){.table = table, .run = &run}, page_size);
    pf_merge_free(merge);
    drop_runs(table, runs, count);
    return run;
}

/* Makes one run on disk of `count` runs from `first` on. */
static void replace_runs(struct pf_table *table, size_t first, size_t count)
{
    pf_sorted_run *runs = table->runs.items + first;
    runs[0] = merge_to_disk(table, runs, count);
    memmove(runs + 1, runs + count, (table->runs.count - first - count) * sizeof *runs);
    table->runs.count -= count - 1;
}

void pf_table_add_sorted(struct pf_table *table, struct pf_batch *batch)
{
    pf_sorted_run run = {0};
    table->held += batch->size;
    PF_PUSH(run) = pf_store_keep(table->store, batch);
    PF_PUSH(table->runs) = run;
    if (pf_store_is_full(table->store) && table->held > pf_store_budget(table->store) / OWN_SHARE) {
        replace_runs(table, table->runs_on_disk, table->runs.count - table->runs_on_disk);
        table->runs_on_disk++;
        table->held = 0;
    }
}

/* The job that sorts the rows that were added one by one. */
struct sorting {
    struct pf_job job;
    struct pf_table *table;
    struct pf_builder builder;
    struct pf_batch *batch;
};

static void sort_rows(struct pf_job *job)
{
    struct sorting *sorting = (struct sorting *)job;
    struct pf_batch *batch = sorting->batch =
        pf_sort_batch(&sorting->builder, &sorting->table->key);
    /* A merge reads hundreds of batches by turns. Unless their texts and values are in the order of
     * their rows too, each is a cache miss. */
    if (batch->size - batch->count * batch->columns->stride > CACHED_HEAP) {
        struct pf_selection all = {0};
        pf_select(&all, (struct pf_piece){batch, 0, (uint32_t)batch->count});
        pf_gather(&sorting->builder, &all, PF_ALL_COLUMNS);
        sorting->batch = pf_builder_seal(&sorting->builder);
        pf_selection_release(&all);
        pf_batch_release(batch);
    }
}

static void add_run(struct pf_job *job)
{
    struct sorting *sorting = (struct sorting *)job;
    pf_table_add_sorted(sorting->table, sorting->batch);
    PF_PUSH(sorting->table->spares) = sorting->builder;
    free(sorting);
}

static void sort_added_rows(struct pf_table *table)
{
    if (!table->builder.count)
        return;
    struct sorting *sorting = PF_NEW(struct sorting);
    *sorting = (struct sorting){{.run = sort_rows, .finish = add_run}, table, table->builder, NULL};
    table->builder =
        table->spares.count ? table->spares.items[--table->spares.count] : (struct pf_builder){0};
    pf_queue_submit(&table->sorting, &sorting->job);
}

void pf_table_add(struct pf_table *table, struct pf_table_key key, struct pf_slice payload,
                  const struct pf_record *record)
{
    struct pf_builder *builder = &table->builder;
    table->added++;
    size_t row =
        record ? pf_builder_add_record(builder, record, false) : pf_builder_add_rows(builder, 1);
    pf_builder_set(builder, PF_COLUMN_MAJOR, row, key.major);
    pf_builder_set(builder, PF_COLUMN_MIDDLE, row, key.middle);
    pf_builder_set(builder, PF_COLUMN_MINOR, row, key.minor);
    if (key.text.size)
        pf_builder_set(builder, PF_COLUMN_TEXT, row,
                       pf_dict_append(&builder->dicts[PF_COLUMN_TEXT], key.text));
    if (payload.size)
        pf_builder_set(builder, PF_COLUMN_PAYLOAD, row,
                       pf_dict_append(&builder->dicts[PF_COLUMN_PAYLOAD], payload));
    if (pf_builder_is_full(builder))
        sort_added_rows(table);
}

void pf_table_rewind(struct pf_table *table, enum pf_table_reading reading)
{
    stop_reading(table);
    sort_added_rows(table);
    stop_sorting(table);
    for (size_t first = 0; table->runs_on_disk > FAN_IN; first++) {
        if (first + 1 >= table->runs_on_disk)
            first = 0;
        size_t count =
            PF_MIN(PF_MIN(FAN_IN, table->runs_on_disk - first), table->runs_on_disk - FAN_IN + 1);
        replace_runs(table, first, count);
        table->runs_on_disk -= count - 1;
    }
    table->merge = pf_merge_new(table->store, &table->key, table->runs.items, table->runs.count,
                                reading == PF_TABLE_READ_ONCE);
}

bool pf_table_next_piece(struct pf_table *table, struct pf_piece *piece)
{
    return pf_merge_next(table->merge, piece);
}

static unsigned shared_parts(const struct pf_table_key *a, const struct pf_table_key *b)
{
    if (a->major != b->major)
        return 0;
    if (a->middle != b->middle)
        return PF_KEY_MAJOR;
    if (a->minor != b->minor)
        return PF_KEY_MIDDLE;
    return pf_slice_equal(a->text, b->text) ? PF_KEY_TEXT : PF_KEY_MINOR;
}

const struct pf_table_row *pf_table_peek(struct pf_table *table)
{
    struct pf_piece *piece = &table->piece;
    struct pf_table_key last = table->row.key;
    bool is_first = !piece->batch;
    if (table->is_peeked)
        return &table->row;
    if (!is_first && piece->count > 1) {
        pf_piece_take(piece, 1);
    } else {
        if (piece->count && last.text.size) { /* its batch may be freed */
            table->last_text.size = 0;
            pf_append(&table->last_text, last.text);
            last.text = pf_buffer_slice(&table->last_text);
        }
        piece->count = 0;
        if (!pf_merge_next(table->merge, piece))
            return NULL;
    }
    table->row.key =
        (struct pf_table_key){pf_batch_cell(piece->batch, PF_COLUMN_MAJOR, piece->first),
                              pf_batch_cell(piece->batch, PF_COLUMN_MIDDLE, piece->first),
                              pf_batch_cell(piece->batch, PF_COLUMN_MINOR, piece->first),
                              pf_batch_entry(piece->batch, PF_COLUMN_TEXT, piece->first)};
    table->row.payload = pf_batch_entry(piece->batch, PF_COLUMN_PAYLOAD, piece->first);
    table->row.shared = is_first ? 0 : shared_parts(&last, &table->row.key);
    table->is_peeked = true;
    return &table->row;
}

const struct pf_table_row *pf_table_next(struct pf_table *table)
{
    const struct pf_table_row *row = pf_table_peek(table);
    table->is_peeked = false;
    return row;
}

void pf_table_record(struct pf_table *table, struct pf_record *record)
{
    pf_rows_read(&table->rows, table->piece.batch, table->piece.first, record);
}

void pf_table_put_records(struct pf_table *table, struct pf_consumer *out)
{
    struct pf_record record;
    pf_table_rewind(table, PF_TABLE_READ_ONCE);
    if (out->put_batch && table->added > FEW_ROWS)
        copy_merged(table->merge, (struct copying){.table = table, .out = out}, PF_BATCH_BYTES);
    for (; pf_table_next(table); pf_put(out, &record))
        pf_table_record(table, &record);
}
