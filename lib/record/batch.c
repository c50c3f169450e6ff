#include "record/batch.h"

#include <stdatomic.h>

#include "record/entry.h"

struct pf_batch *pf_batch_new(size_t size)
{
    static _Atomic uint64_t serials;
    struct pf_batch *batch = pf_reallocate(NULL, 1, sizeof *batch + size + PF_SLACK);
    *batch = (struct pf_batch){.serial = ++serials, .references = 1, .size = size};
    memset(batch->bytes + size, 0, PF_SLACK);
    return batch;
}

void pf_refund(_Atomic size_t *account, size_t charge)
{
    if (atomic_fetch_sub(account, charge) == charge)
        free((void *)account);
}

void pf_batch_release(struct pf_batch *batch)
{
    if (!batch || --batch->references)
        return;
    if (batch->account)
        pf_refund(batch->account, batch->charge);
    for (size_t dict = 0; dict < PF_DICTS; dict++)
        free(batch->decoded[dict]);
    pf_batch_unprepare(batch);
    free(batch);
}

void pf_batch_unprepare(struct pf_batch *batch)
{
    free(batch->prepared.bytes);
    pf_batch_release(batch->prepared_rows);
    batch->prepared = (struct pf_buffer){0};
    batch->prepared_rows = NULL;
}

size_t pf_batch_footprint(const struct pf_batch *batch)
{
    if (!batch)
        return 0;
    return sizeof *batch + batch->size + batch->prepared.capacity +
           pf_batch_footprint(batch->prepared_rows);
}

void pf_fail_corrupt_record(void)
{
    pf_fail("a record is broken: a stage before this one failed, or the stream was cut or altered");
}

/* Sets all but where the cells lie, and returns the size of a row. */
static size_t open_columns(struct pf_batch *batch, struct pf_cursor *cursor, size_t *offsets)
{
    uint64_t present = pf_read_number(cursor);
    size_t stride = PF_ROW_LEAD;
    for (size_t column = 0; column < PF_COLUMNS; column++) {
        uint64_t width = present >> column & 1 ? pf_read_number(cursor) : 0;
        uint64_t base = present >> column & 1 ? pf_read_number(cursor) : 0;
        cursor->is_broken |= width > sizeof base;
        width = PF_MIN(width, sizeof base);
        batch->columns[column] =
            (struct pf_cells){.mask = width ? pf_varint_masks[width - 1] : 0, .base = base};
        offsets[column] = width ? stride : 0;
        stride += width;
    }
    return stride + stride % 2;
}

static struct pf_entries open_dict(struct pf_cursor *cursor)
{
    uint64_t count = pf_read_number(cursor);
    struct pf_slice ends = pf_read_bytes(cursor, PF_MIN(count, PF_BATCH_LIMIT) * PF_ENTRY_END_SIZE);
    uint32_t size = ends.size ? pf_load32(ends.bytes + ends.size - PF_ENTRY_END_SIZE) : 0;
    return (struct pf_entries){pf_read_bytes(cursor, size).bytes, ends.bytes, (uint32_t)count + 1};
}

bool pf_batch_open(struct pf_batch *batch, size_t count)
{
    struct pf_cursor cursor = pf_cursor_on((struct pf_slice){batch->bytes, batch->size});
    size_t offsets[PF_COLUMNS], stride = open_columns(batch, &cursor, offsets);
    for (size_t dict = 0; dict < PF_DICTS; dict++)
        batch->dicts[dict] = open_dict(&cursor);
    batch->values = pf_read_sized(&cursor);
    pf_read_bytes(&cursor, (size_t)(cursor.at - batch->bytes) % 2);
    for (size_t column = 0; column < PF_COLUMNS; column++) {
        batch->columns[column].first = cursor.at + offsets[column];
        batch->columns[column].stride = stride;
    }
    batch->count = count;
    return !cursor.is_broken && (size_t)(cursor.end - cursor.at) == count * stride;
}

static bool ends_rise(const struct pf_entries *entries)
{
    bool falls = false;
    for (size_t i = 1; i + 1 < entries->count; i++)
        falls |= pf_load32(entries->ends + i * PF_ENTRY_END_SIZE) <
                 pf_load32(entries->ends + (i - 1) * PF_ENTRY_END_SIZE);
    return !falls;
}

/* Most checks need no look at the rows, as a column's base and mask bound its numbers. */
static bool is_below(const struct pf_batch *batch, enum pf_column column, uint64_t limit)
{
    struct pf_cells cells = batch->columns[column];
    if ((cells.base | cells.mask) < limit)
        return true;
    PF_UNROLL
    for (size_t row = 0, count = batch->count; row < count; row++)
        if (PF_UNLIKELY((uint64_t)pf_cell(&cells, row) >= limit))
            return false;
    return true;
}

static bool kind_is_sound(uint64_t cell)
{
    enum pf_kind kind = cell & PF_KIND_BITS;
    uint64_t flags = (kind <= PF_END ? PF_IS_OPEN : 0) | (kind < PF_META ? PF_HAS_PATH : 0);
    return kind < PF_MARK && !(cell & ~(flags | PF_KIND_BITS));
}

/* A bit for each cell, with its flags, in the column of kinds. */
static uint64_t kind_cells(struct pf_batch *batch)
{
    struct pf_cells kinds = batch->columns[PF_COLUMN_KIND];
    uint64_t seen = batch->kind_cells;
    size_t count = seen ? 0 : kinds.mask ? batch->count : 1;
    PF_UNROLL
    for (size_t row = 0; row < count; row++)
        seen |= UINT64_C(1) << (pf_cell(&kinds, row) & 63);
    return batch->kind_cells = seen;
}

unsigned pf_batch_kinds(struct pf_batch *batch)
{
    uint64_t seen = kind_cells(batch);
    return (uint16_t)(seen | seen >> 16 | seen >> 32 | seen >> 48);
}

bool pf_batch_has_paths(struct pf_batch *batch)
{
    return kind_cells(batch) >> PF_HAS_PATH;
}

static bool kinds_are_sound(struct pf_batch *batch)
{
    for (uint64_t seen = kind_cells(batch); seen; seen &= seen - 1)
        if (!kind_is_sound((unsigned)__builtin_ctzll(seen)))
            return false;
    return true;
}

static bool times_are_sound(const struct pf_batch *batch)
{
    struct pf_cells ts = batch->columns[PF_COLUMN_TS], dur = batch->columns[PF_COLUMN_DUR],
                    self = batch->columns[PF_COLUMN_SELF];
    bool all_fit = ts.mask != UINT64_MAX && pf_span_fits((int64_t)ts.base, 0) &&
                   pf_span_fits((int64_t)(ts.base | ts.mask), dur.base | dur.mask);
    for (size_t row = 0; !all_fit && row < batch->count; row++)
        if (!pf_span_fits(pf_cell(&ts, row), (uint64_t)pf_cell(&dur, row)))
            return false;
    PF_UNROLL
    for (size_t row = 0, count = pf_cells_are(&self, 0) ? 0 : batch->count; row < count; row++)
        if (PF_UNLIKELY((uint64_t)pf_cell(&self, row) > (uint64_t)pf_cell(&dur, row)))
            return false;
    return true;
}

bool pf_batch_is_sound(struct pf_batch *batch)
{
    for (enum pf_column dict = 0; dict < PF_DICTS; dict++)
        if (!ends_rise(&batch->dicts[dict]) || !is_below(batch, dict, batch->dicts[dict].count))
            return false;
    for (enum pf_column column = PF_COLUMN_MAJOR; column < PF_COLUMNS; column++)
        if (!pf_cells_are(&batch->columns[column], 0))
            return false;
    return is_below(batch, PF_COLUMN_KIND, 2 * PF_HAS_PATH) &&
           (pf_batch_is_marks(batch) || kinds_are_sound(batch)) && times_are_sound(batch) &&
           is_below(batch, PF_COLUMN_VALUES, batch->values.size + 1) &&
           is_below(batch, PF_COLUMN_DEPTH, PF_DEPTH_LIMIT);
}
