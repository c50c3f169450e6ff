#include "record/rows.h"

#include "record/entry.h"

enum { POOL_BUDGET = 4 << 20, TRACK_BUDGET = 8 * 1024, LABEL_BUDGET = 256 * 1024 };

static const struct pf_path skipped_path;

void pf_rows_release(struct pf_rows *rows)
{
    pf_pool_free(rows->pool);
    free(rows->tracks.slots);
    free(rows->labels.items);
    free(rows->values.items);
    free(rows->steps.items);
}

/* A path that filled the pool by itself would be decoded again for every row, so the limit grows
 * with the largest. */
static void allow_for_path(struct pf_rows *rows, size_t size)
{
    rows->pool_limit = PF_MAX(rows->pool_limit, POOL_BUDGET + 4 * size);
}

PF_NOINLINE void renew_pool(struct pf_rows *rows)
{
    struct pf_pool *old = rows->pool;
    pf_memo_clear(&rows->tracks);
    rows->labels.count = 0;
    if (old && !rows->last_path) {
        pf_pool_clear(old);
        return;
    }
    rows->pool = pf_pool_new();
    if (rows->last_path)
        rows->last_path = pf_adopt_path(rows->pool, rows->last_path);
    allow_for_path(rows, pf_pool_size(rows->pool));
    pf_pool_free(old);
}

/* Where the batch keeps the serial of the atom that an entry was decoded to. One from an earlier
 * pool just fails to match. */
PF_INLINE uint64_t *serial_of(struct pf_batch *batch, enum pf_column dict, uint64_t id)
{
    if (PF_UNLIKELY(id >= batch->dicts[dict].count))
        pf_fail_corrupt_record();
    if (PF_UNLIKELY(!batch->decoded[dict]))
        batch->decoded[dict] = pf_allocate(batch->dicts[dict].count, sizeof(uint64_t));
    return &batch->decoded[dict][id];
}

/* NULL if the serial is not of the current pool. */
PF_INLINE const void *recall(const struct pf_rows *rows, enum pf_atom_kind kind, uint64_t serial)
{
    uint64_t number = serial - rows->pool->base;
    return PF_LIKELY(number < rows->pool->atoms[kind].count) ? rows->pool->atoms[kind].items[number]
                                                             : NULL;
}

PF_INLINE const struct pf_text *text_of(struct pf_rows *rows, struct pf_batch *batch, uint64_t id)
{
    uint64_t *serial = serial_of(batch, PF_COLUMN_TEXT, id);
    const struct pf_text *text = recall(rows, PF_ATOM_TEXT, *serial);
    if (!text) {
        text = pf_pool_text(rows->pool, pf_entry(&batch->dicts[PF_COLUMN_TEXT], id));
        *serial = text->atom.serial;
    }
    return text;
}

/* Without recursion, as a path can be a million calls deep. */
static const struct pf_path *path_of(struct pf_rows *rows, struct pf_batch *batch, uint64_t id)
{
    const struct pf_entries *paths = &batch->dicts[PF_COLUMN_CALLER];
    const struct pf_path *path = NULL;
    while (id && !(path = recall(rows, PF_ATOM_PATH, *serial_of(batch, PF_COLUMN_CALLER, id)))) {
        PF_PUSH(rows->steps) = (uint32_t)id;
        id = pf_decode_path(paths, id).parent;
    }
    size_t size = pf_pool_size(rows->pool);
    while (rows->steps.count) {
        id = rows->steps.items[--rows->steps.count];
        path = pf_pool_path(rows->pool, path,
                            pf_pool_text(rows->pool, pf_decode_path(paths, id).name));
        *serial_of(batch, PF_COLUMN_CALLER, id) = path->atom.serial;
    }
    allow_for_path(rows, pf_pool_size(rows->pool) - size);
    return path;
}

PF_INLINE const struct pf_track *track_of(struct pf_rows *rows, struct pf_batch *batch, size_t row)
{
    uint32_t number;
    uint64_t ids = pf_track_ids(batch, row);
    if (PF_LIKELY(pf_memo_get(&rows->tracks, ids, batch->serial, &number)))
        return (const struct pf_track *)rows->pool->atoms[PF_ATOM_TRACK].items[number];
    const struct pf_track *track =
        pf_track_of(rows->pool, pf_decode_part(pf_batch_entry(batch, PF_COLUMN_PART, row)),
                    pf_decode_thread(pf_batch_entry(batch, PF_COLUMN_THREAD, row)));
    if (rows->tracks.count == TRACK_BUDGET)
        pf_memo_clear(&rows->tracks);
    pf_memo_set(&rows->tracks, ids, batch->serial,
                (uint32_t)pf_pool_number(rows->pool, &track->atom));
    return track;
}

/* Labels are numbered from the pool's base as atoms are, so that renewing the pool forgets them
 * too. */
PF_INLINE struct pf_row_label label_of(struct pf_rows *rows, struct pf_batch *batch, size_t row)
{
    uint64_t id = (uint64_t)pf_batch_cell(batch, PF_COLUMN_LABEL, row);
    uint64_t *serial = serial_of(batch, PF_COLUMN_LABEL, id);
    if (PF_LIKELY(*serial - rows->pool->base < rows->labels.count))
        return rows->labels.items[*serial - rows->pool->base];
    struct pf_label label = pf_decode_label(pf_entry(&batch->dicts[PF_COLUMN_LABEL], id));
    struct pf_row_label texts = {pf_pool_text(rows->pool, label.name),
                                 pf_pool_text(rows->pool, label.cat)};
    *serial = rows->pool->base + rows->labels.count;
    return PF_PUSH(rows->labels) = texts;
}

PF_INLINE void read_path(struct pf_rows *rows, struct pf_batch *batch, size_t row,
                         struct pf_record *record)
{
    size_t depth = (size_t)pf_batch_cell(batch, PF_COLUMN_DEPTH, row);
    uint64_t caller_id = (uint64_t)pf_batch_cell(batch, PF_COLUMN_CALLER, row);
    const struct pf_path *caller = caller_id ? path_of(rows, batch, caller_id)
                                   : depth   ? rows->last_path
                                             : NULL;
    while (caller && caller->depth >= depth)
        caller = caller->parent;
    record->path = pf_pool_own_path(rows->pool, caller, record->name);
    if (PF_UNLIKELY(record->path->depth != depth))
        pf_fail_corrupt_record();
    if (record->kind == PF_SPAN)
        rows->last_path = record->path;
}

PF_INLINE void read_fields(struct pf_rows *rows, struct pf_batch *batch, size_t row, uint64_t id,
                           struct pf_record *record)
{
    uint64_t *serial = serial_of(batch, PF_COLUMN_SCHEMA, id);
    if (!(record->schema = recall(rows, PF_ATOM_SCHEMA, *serial))) {
        record->schema = pf_decode_schema(pf_batch_entry(batch, PF_COLUMN_SCHEMA, row), rows->pool);
        *serial = record->schema->atom.serial;
    }
    size_t count = record->schema->count;
    PF_RESERVE(rows->values, count + 1); /* a stream may hold a schema of no names */
    record->values = rows->values.items;
    struct pf_cursor cursor = pf_values_of(batch, row);
    for (struct pf_value *value = rows->values.items, *end = value + count; value < end; value++) {
        id = pf_read_value(&cursor, value);
        if (pf_is_text(*value))
            value->text = text_of(rows, batch, id);
        else if (PF_UNLIKELY(value->type >= PF_PATH))
            cursor.is_broken |= value->type > PF_PATH || !(value->path = path_of(rows, batch, id));
    }
    if (PF_UNLIKELY(cursor.is_broken))
        pf_fail_corrupt_record();
}

/* Renews the pool if it is full, which ends the atoms of earlier rows. True if it did. */
PF_INLINE bool renew_if_full(struct pf_rows *rows)
{
    bool is_full = PF_UNLIKELY(!rows->pool || pf_pool_size(rows->pool) >= rows->pool_limit ||
                               rows->labels.count >= LABEL_BUDGET);
    if (is_full)
        renew_pool(rows);
    return is_full;
}

/* `track` is NULL unless the caller knows it. */
PF_INLINE void read_row(struct pf_rows *rows, struct pf_batch *batch, size_t row, uint64_t kind,
                        const struct pf_track *track, struct pf_record *record)
{
    uint64_t schema = (uint64_t)pf_batch_cell(batch, PF_COLUMN_SCHEMA, row);
    *record = (struct pf_record){
        .kind = kind & PF_KIND_BITS, .is_open = kind & PF_IS_OPEN, .schema = &pf_no_fields};
    if (pf_is_event(record)) {
        struct pf_row_label label = label_of(rows, batch, row);
        record->name = label.name;
        record->cat = label.cat;
        record->track = track ? track : track_of(rows, batch, row);
        record->ts = pf_is_timed(record) ? pf_batch_cell(batch, PF_COLUMN_TS, row) : 0;
        if (pf_has_dur(record->kind)) {
            record->dur = pf_batch_cell(batch, PF_COLUMN_DUR, row);
            record->self = pf_batch_cell(batch, PF_COLUMN_SELF, row);
        }
        if (kind & PF_HAS_PATH && !rows->skips_paths)
            read_path(rows, batch, row, record);
        else if (kind & PF_HAS_PATH)
            record->path = &skipped_path;
    }
    if (schema)
        read_fields(rows, batch, row, schema, record);
}

void pf_rows_read(struct pf_rows *rows, struct pf_batch *batch, size_t row,
                  struct pf_record *record)
{
    renew_if_full(rows);
    read_row(rows, batch, row, (uint64_t)pf_batch_cell(batch, PF_COLUMN_KIND, row), NULL, record);
}

void pf_put_rows(struct pf_rows *rows, struct pf_batch *batch, struct pf_consumer *out)
{
    rows->last_path = NULL;
    /* Most batches are nested spans of one track. For those, read_row() is inlined with constants.
     */
    bool is_plain = pf_batch_is_plain(batch);
    struct pf_record record = {0};
    for (size_t row = 0; row < batch->count; row++) {
        if (renew_if_full(rows) || !is_plain || !row)
            pf_rows_read(rows, batch, row, &record);
        else
            read_row(rows, batch, row, PF_SPAN | PF_HAS_PATH, record.track, &record);
        pf_put(out, &record);
    }
}

void pf_put_batch(struct pf_rows *rows, struct pf_batch *batch, struct pf_consumer *out)
{
    if (out->put_batch && !pf_batch_is_marks(batch))
        out->put_batch(out, batch);
    else
        pf_put_rows(rows, batch, out);
}
