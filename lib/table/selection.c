#include "table/selection.h"

#include "record/entry.h"

/* With fewer rows than this part of a dictionary, an array by id costs more than it saves. */
enum { SPARSE = 16 };

void pf_selection_clear(struct pf_selection *selection)
{
    for (size_t i = 0; i < selection->sources.count; i++)
        pf_batch_release(selection->sources.items[i].batch);
    selection->count = selection->weight = selection->pieces.count = selection->sources.count = 0;
    pf_memo_clear(&selection->source_numbers);
}

void pf_selection_release(struct pf_selection *selection)
{
    pf_selection_clear(selection);
    free(selection->pieces.items);
    free(selection->sources.items);
    free(selection->source_numbers.slots);
}

static size_t weight_of(struct pf_piece piece)
{
    const struct pf_cells *weights = &piece.batch->columns[PF_COLUMN_WEIGHT];
    size_t weight = weights->mask ? 0 : weights->base * piece.count;
    for (size_t i = 0; weights->mask && i < piece.count; i++)
        weight += (size_t)pf_cell(weights, piece.first + i);
    return weight;
}

size_t pf_selection_room(const struct pf_selection *selection, struct pf_piece piece, size_t size)
{
    size_t most = size / (PF_BATCH_BYTES / PF_BATCH_ROWS);
    piece.count = (uint32_t)PF_MIN(piece.count, most - PF_MIN(selection->count, most));
    if (selection->weight + weight_of(piece) < size)
        return piece.count;
    size_t count = 0;
    for (size_t weight = selection->weight; weight < size; count++)
        weight += (size_t)pf_batch_cell(piece.batch, PF_COLUMN_WEIGHT, piece.first + count);
    return count;
}

static uint32_t number_of(struct pf_selection *selection, struct pf_batch *batch)
{
    uint32_t number;
    if (pf_memo_get(&selection->source_numbers, batch->serial, 0, &number))
        return number;
    PF_PUSH(selection->sources) = (struct pf_selection_source){pf_batch_retain(batch), 0};
    return pf_memo_set(&selection->source_numbers, batch->serial, 0,
                       (uint32_t)selection->sources.count - 1);
}

void pf_select(struct pf_selection *selection, struct pf_piece piece)
{
    uint32_t source = number_of(selection, piece.batch);
    PF_PUSH(selection->pieces) = (struct pf_selected){source, piece.first, piece.count};
    selection->sources.items[source].count += piece.count;
    selection->count += piece.count;
    selection->weight += weight_of(piece);
}

/* One batch that rows are copied from. */
struct source {
    const struct pf_batch *batch;
    uint32_t *new_ids[PF_DICTS]; /* by old id; 0 until the entry is copied. May be NULL. */
};

/* Without recursion, as a path can be a million calls deep. */
static uint32_t copy_path(struct pf_builder *builder, const struct source *source, uint64_t id)
{
    const struct pf_entries *paths = &source->batch->dicts[PF_COLUMN_CALLER];
    uint32_t *new_ids = source->new_ids[PF_COLUMN_CALLER];
    for (uint64_t step = id; step && !new_ids[step]; step = pf_decode_path(paths, step).parent)
        PF_PUSH(builder->steps) = &new_ids[step];
    while (builder->steps.count) {
        size_t old =
            (size_t)((const uint32_t *)builder->steps.items[--builder->steps.count] - new_ids);
        struct pf_path_step step = pf_decode_path(paths, old);
        new_ids[old] =
            pf_dict_intern(&builder->dicts[PF_COLUMN_CALLER],
                           pf_encode_path(&builder->entry, new_ids[step.parent], step.name));
    }
    return new_ids[id];
}

PF_NOINLINE uint32_t copy_entry(struct pf_builder *builder, const struct source *source,
                                enum pf_column dict, uint64_t id)
{
    struct pf_slice entry = pf_batch_checked_entry(source->batch, dict, id);
    if (dict == PF_COLUMN_CALLER)
        return id ? copy_path(builder, source, id) : 0;
    uint32_t new_id = pf_dict_intern(&builder->dicts[dict], entry);
    if (source->new_ids[dict])
        source->new_ids[dict][id] = new_id;
    return new_id;
}

PF_INLINE uint32_t new_id(struct pf_builder *builder, const struct source *source,
                          enum pf_column dict, uint64_t id)
{
    const uint32_t *known = source->new_ids[dict];
    return PF_LIKELY(known && id < source->batch->dicts[dict].count && (known[id] || !id))
               ? known[id]
               : copy_entry(builder, source, dict, id);
}

static void gather_column(struct pf_builder *builder, const struct pf_selection *selection,
                          const struct source *sources, enum pf_column column)
{
    int64_t *to = pf_builder_column(builder, column);
    const struct pf_selected *piece = selection->pieces.items;
    for (const struct pf_selected *end = piece + selection->pieces.count; piece < end; piece++) {
        const struct source *source = &sources[piece->source];
        struct pf_cells from = source->batch->columns[column];
        size_t row = piece->first, last = row + piece->count;
        if (column >= PF_DICTS)
            while (row < last)
                *to++ = pf_cell(&from, row++);
        else
            while (row < last)
                *to++ = new_id(builder, source, column, (uint64_t)pf_cell(&from, row++));
    }
}

/* Numbers are copied as they are encoded; only ids change. */
static void copy_values(struct pf_builder *builder, const struct source *source, size_t row)
{
    size_t count = pf_schema_entry_count(pf_batch_entry(source->batch, PF_COLUMN_SCHEMA, row));
    struct pf_cursor cursor = pf_values_of(source->batch, row);
    char *to = pf_buffer_room(&builder->values, count * PF_VARINT_MAX);
    while (count--) {
        struct pf_value value;
        const char *start = cursor.at;
        uint64_t id = pf_read_value(&cursor, &value);
        if (value.type < PF_TEXT) {
            memcpy(to, start, PF_VARINT_MAX);
            to += PF_MIN(cursor.at - start, PF_VARINT_MAX);
        } else {
            to =
                pf_put_value(to, value.type,
                             new_id(builder, source,
                                    value.type == PF_PATH ? PF_COLUMN_CALLER : PF_COLUMN_TEXT, id));
        }
    }
    if (PF_UNLIKELY(cursor.is_broken))
        pf_fail_corrupt_record();
    builder->values.size = (size_t)(to - builder->values.bytes);
}

static void gather_values(struct pf_builder *builder, const struct pf_selection *selection,
                          const struct source *sources)
{
    if (!pf_builder_uses(builder, PF_COLUMN_SCHEMA) || !builder->dicts[PF_COLUMN_SCHEMA].bytes.size)
        return;
    int64_t *starts = pf_builder_column(builder, PF_COLUMN_VALUES);
    const struct pf_selected *piece = selection->pieces.items;
    for (const struct pf_selected *end = piece + selection->pieces.count; piece < end; piece++) {
        for (size_t row = piece->first; row < piece->first + piece->count; row++) {
            *starts++ = (int64_t)builder->values.size;
            copy_values(builder, &sources[piece->source], row);
        }
    }
}

void pf_gather(struct pf_builder *builder, const struct pf_selection *selection, unsigned columns)
{
    struct source *sources = pf_allocate(selection->sources.count, sizeof *sources);
    struct pf_arena arena = {0};
    unsigned present = 0;
    pf_builder_add_rows(builder, selection->count - PF_MIN(builder->count, selection->count));
    for (size_t i = 0; i < selection->sources.count; i++) {
        const struct pf_batch *batch = sources[i].batch = selection->sources.items[i].batch;
        for (enum pf_column column = 0; column < PF_COLUMNS; column++)
            present |= pf_cells_are(&batch->columns[column], 0) ? 0 : PF_COLUMN_BIT(column);
        for (enum pf_column dict = 0; dict < PF_DICTS; dict++) {
            size_t count = batch->dicts[dict].count, size = count * sizeof(uint32_t);
            if (dict == PF_COLUMN_CALLER || count / SPARSE <= selection->sources.items[i].count)
                sources[i].new_ids[dict] = memset(pf_arena_take(&arena, size), 0, size);
        }
    }
    for (enum pf_column column = 0; column < PF_COLUMNS; column++)
        if (columns & present & PF_COLUMN_BIT(column) && column != PF_COLUMN_VALUES)
            gather_column(builder, selection, sources, column);
    gather_values(builder, selection, sources);
    pf_arena_release(&arena);
    free(sources);
}
