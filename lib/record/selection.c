#include "record/selection.h"

#include "record/entry.h"

/* With fewer rows than this part of a dictionary, an array by id costs more than it saves. */
enum { SPARSE = 16 };

void pf_selection_release(struct pf_selection *selection)
{
    for (size_t i = 0; i < selection->sources.count; i++)
        pf_batch_release(selection->sources.items[i].batch);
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

PF_INLINE int64_t new_cell(struct pf_builder *builder, const struct source *source,
                           enum pf_column column, const uint32_t *known, int64_t cell)
{
    return column >= PF_DICTS || !cell       ? cell
           : PF_LIKELY(known && known[cell]) ? known[cell]
                                             : copy_entry(builder, source, column, (uint64_t)cell);
}

static void gather_column(struct pf_builder *builder, const struct pf_selection *selection,
                          const struct source *sources, enum pf_column column)
{
    int64_t *to = pf_builder_column(builder, column);
    size_t dict = column < PF_DICTS ? column : 0;
    const struct pf_selected *piece = selection->pieces.items,
                             *end = piece + selection->pieces.count;
    for (; piece < end; piece++) {
        const struct source *source = &sources[piece->source];
        const uint32_t *known = source->new_ids[dict];
        *to++ = new_cell(builder, source, column, known,
                         pf_batch_cell(source->batch, column, piece->first));
        if (piece->count == 1)
            continue;
        struct pf_cells from = source->batch->columns[column];
        int64_t first = to[-1], *last = to + piece->count - 1;
        for (size_t row = piece->first + 1; from.mask && to < last; row++)
            *to++ = new_cell(builder, source, column, known, pf_cell(&from, row));
        while (to < last)
            *to++ = first;
    }
}

/* Numbers are copied as they are encoded; only ids change. */
PF_INLINE char *copy_values(char *to, struct pf_builder *builder, const struct source *source,
                            struct pf_cursor from, size_t count)
{
    while (count--) {
        const char *start = from.at;
        uint64_t item = pf_read_number(&from);
        enum pf_type type = item & PF_TYPE_MASK;
        if (type < PF_TEXT) {
            memcpy(to, start, PF_VARINT_MAX);
            to += from.at - start;
        } else {
            enum pf_column dict = type == PF_PATH ? PF_COLUMN_CALLER : PF_COLUMN_TEXT;
            to = pf_put_value(to, type, new_id(builder, source, dict, item >> PF_TYPE_BITS));
        }
    }
    if (PF_UNLIKELY(from.is_broken))
        pf_fail_corrupt_record();
    return to;
}

static void gather_values(struct pf_builder *builder, const struct pf_selection *selection,
                          const struct source *sources)
{
    struct pf_entries schemas = pf_dict_entries(&builder->dicts[PF_COLUMN_SCHEMA]);
    if (schemas.count == 1)
        return;
    uint32_t *counts = pf_allocate(schemas.count, sizeof *counts);
    for (size_t id = 1; id < schemas.count; id++)
        counts[id] = (uint32_t)pf_schema_entry_count(pf_entry(&schemas, id));
    const int64_t *schema = pf_builder_column(builder, PF_COLUMN_SCHEMA);
    int64_t *start = pf_builder_column(builder, PF_COLUMN_VALUES);
    struct pf_buffer *values = &builder->values;
    const struct pf_selected *piece = selection->pieces.items;
    for (const struct pf_selected *end = piece + selection->pieces.count; piece < end; piece++) {
        const struct source *source = &sources[piece->source];
        for (size_t row = piece->first, last = row + piece->count; row < last; row++) {
            size_t count = counts[*schema++];
            *start++ = (int64_t)values->size;
            char *to = pf_buffer_room(values, count * PF_VARINT_MAX);
            to = copy_values(to, builder, source, pf_values_of(source->batch, row), count);
            values->size = (size_t)(to - values->bytes);
        }
    }
    free(counts);
}

/* A key's text and a payload belong to one row, so there is no equal entry to look for. */
static void gather_own_entries(struct pf_builder *builder, const struct pf_selection *selection,
                               const struct source *sources, enum pf_column column)
{
    int64_t *to = pf_builder_column(builder, column);
    const struct pf_selected *piece = selection->pieces.items;
    for (const struct pf_selected *end = piece + selection->pieces.count; piece < end; piece++) {
        for (size_t row = piece->first; row < piece->first + piece->count; row++) {
            struct pf_slice entry = pf_batch_entry(sources[piece->source].batch, column, row);
            *to++ = entry.size ? pf_dict_append(&builder->dicts[column], entry) : 0;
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
            if (dict == PF_COLUMN_CALLER ||
                (dict != PF_COLUMN_PAYLOAD && count / SPARSE <= selection->sources.items[i].count))
                sources[i].new_ids[dict] = memset(pf_arena_take(&arena, size), 0, size);
        }
    }
    for (enum pf_column column = 0; column < PF_COLUMNS; column++)
        if (columns & present & PF_COLUMN_BIT(column) && column != PF_COLUMN_VALUES)
            (column == PF_COLUMN_TEXT || column == PF_COLUMN_PAYLOAD
                 ? gather_own_entries
                 : gather_column)(builder, selection, sources, column);
    gather_values(builder, selection, sources);
    pf_arena_release(&arena);
    free(sources);
}
