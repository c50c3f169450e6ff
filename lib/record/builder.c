#include "record/builder.h"

#include "record/entry.h"

/* How a column is stored: see struct pf_cells. */
struct frame {
    uint64_t base;
    unsigned width;
};

void pf_builder_release(struct pf_builder *builder)
{
    for (size_t dict = 0; dict < PF_DICTS; dict++)
        pf_dict_release(&builder->dicts[dict]);
    for (size_t column = 0; column < PF_COLUMNS; column++)
        free(builder->columns[column]);
    free(builder->values.bytes);
    free(builder->memo.slots);
    free(builder->entry.bytes);
    free(builder->callers.items);
    free(builder->steps.items);
}

struct pf_builder *pf_scratch_builder(void)
{
    static _Thread_local struct pf_builder builder;
    pf_builder_clear(&builder);
    return &builder;
}

void pf_builder_grow(struct pf_builder *builder, size_t capacity)
{
    size_t old = builder->capacity;
    builder->capacity = PF_MAX(capacity, 2 * old + 8);
    for (int64_t **column = builder->columns; column < builder->columns + PF_COLUMNS; column++) {
        if (!*column)
            continue;
        *column = pf_reallocate(*column, builder->capacity, sizeof **column);
        memset(*column + old, 0, (builder->capacity - old) * sizeof **column);
    }
}

void pf_builder_use(struct pf_builder *builder, enum pf_column column)
{
    if (!builder->columns[column])
        builder->columns[column] = pf_allocate(builder->capacity, sizeof(int64_t));
    builder->used |= 1U << column;
}

void pf_builder_drop(struct pf_builder *builder, enum pf_column column)
{
    if (builder->used >> column & 1)
        memset(builder->columns[column], 0, builder->count * sizeof(int64_t));
    builder->used &= ~(1U << column);
    builder->room_in[column] = 0;
    if (column < PF_DICTS)
        pf_dict_clear(&builder->dicts[column]);
}

void pf_builder_fill(struct pf_builder *builder, enum pf_column column, int64_t cell)
{
    int64_t *cells = pf_builder_column(builder, column);
    PF_UNROLL
    for (size_t row = 0, count = builder->count; row < count; row++)
        cells[row] = cell;
}

void pf_builder_clear(struct pf_builder *builder)
{
    for (enum pf_column column = 0; column < PF_COLUMNS; column++)
        pf_builder_drop(builder, column);
    pf_memo_clear(&builder->memo);
    builder->last_track.serial = 0;
    builder->count = builder->values.size = builder->callers.count = builder->deepest = 0;
}

void pf_builder_load(struct pf_builder *builder, const struct pf_batch *batch)
{
    size_t count = batch->count;
    pf_builder_add_rows(builder, count);
    for (enum pf_column column = 0; column < PF_COLUMNS; column++) {
        struct pf_cells from = batch->columns[column];
        if (pf_cells_are(&from, 0))
            continue;
        int64_t *to = pf_builder_column(builder, column);
        if (!from.mask) {
            pf_builder_fill(builder, column, (int64_t)from.base);
            continue;
        }
        PF_UNROLL
        for (size_t row = 0; row < count; row++)
            to[row] = pf_cell(&from, row);
    }
    for (size_t dict = 0; dict < PF_DICTS; dict++)
        pf_dict_load(&builder->dicts[dict], &batch->dicts[dict]);
    pf_append(&builder->values, batch->values);
}

static size_t heap_size(const struct pf_builder *builder)
{
    size_t size = builder->values.size;
    for (size_t dict = 0; dict < PF_DICTS; dict++)
        size += builder->dicts[dict].bytes.size + builder->dicts[dict].ends.size;
    return size;
}

size_t pf_builder_size(const struct pf_builder *builder)
{
    return heap_size(builder) + builder->count * PF_USUAL_ROW_SIZE;
}

bool pf_builder_is_full(const struct pf_builder *builder)
{
    /* Each batch restates its paths from the root. So that deep stacks stay linear, it has at least
     * as many rows as they have calls. */
    size_t size = pf_builder_size(builder);
    return (builder->count >= PF_BATCH_ROWS || size >= PF_BATCH_BYTES) &&
           (builder->count >= builder->deepest || size > PF_BATCH_LIMIT / 8);
}

static struct frame frame_of(const struct pf_builder *builder, enum pf_column column)
{
    if (!(builder->used >> column & 1) || !builder->count)
        return (struct frame){0};
    const int64_t *cells = builder->columns[column];
    uint64_t first = (uint64_t)cells[0], room = builder->room_in[column];
    uint64_t varying = room ? room | first : 0;
    PF_UNROLL
    for (size_t row = 0, count = builder->count; row < count; row++)
        varying |= (uint64_t)cells[row] ^ first;
    if (!varying)
        return (struct frame){first, 0};
    unsigned width = 8 - (unsigned)__builtin_clzll(varying) / 8;
    return (struct frame){first & ~pf_varint_masks[width - 1], width};
}

PF_INLINE void pack_as(size_t width, char *to, size_t stride, const int64_t *cells,
                       const uint32_t *rows, size_t count)
{
    PF_UNROLL
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * stride, &(uint64_t){PF_LITTLE_ENDIAN((uint64_t)cells[rows ? rows[i] : i])},
               width);
}

/* With a constant width, each copy is one store, or for an odd width two or three. */
static void pack(size_t width, char *to, size_t stride, const int64_t *cells, const uint32_t *rows,
                 size_t count)
{
#define PACK_AS(width)                                      \
    case width:                                             \
        if (rows)                                           \
            pack_as(width, to, stride, cells, rows, count); \
        else                                                \
            pack_as(width, to, stride, cells, NULL, count); \
        break
    switch (width) {
        PACK_AS(1);
        PACK_AS(2);
        PACK_AS(3);
        PACK_AS(4);
        PACK_AS(5);
        PACK_AS(6);
        PACK_AS(7);
        PACK_AS(8);
    default:
        break;
    }
}

static void pack_rows(const struct pf_builder *builder, const struct frame *frames, char *to,
                      size_t stride, const uint32_t *rows, size_t count)
{
    size_t left = 0;
    for (enum pf_column column = 0; column < PF_COLUMNS; column++)
        left += frames[column].width;
    memset(to, 0, count * stride + PF_SLACK);
    to += PF_ROW_LEAD;
    for (enum pf_column column = 0; column < PF_COLUMNS; column++) {
        size_t width = frames[column].width, even = width > 4 ? 8 : width + (width == 3);
        /* An odd width is quicker to store rounded up, if later columns will overwrite the excess.
         */
        pack(even <= left ? even : width, to, stride, builder->columns[column], rows, count);
        to += width;
        left -= width;
    }
}

static char *put_buffer(char *to, const struct pf_buffer *buffer)
{
    return mempcpy(to, pf_buffer_slice(buffer).bytes, buffer->size);
}

/* The rows start at an even offset. */
static char *pad(char *to, const char *start)
{
    *to = 0;
    return to + (to - start) % 2;
}

/* Writes all that precedes the rows, and returns its end. */
static char *put_heap(char *to, const struct pf_builder *builder, const struct frame *frames)
{
    const char *start = to;
    unsigned present = 0;
    for (unsigned column = 0; column < PF_COLUMNS; column++)
        present |= (unsigned)(frames[column].base || frames[column].width) << column;
    to = pf_put_varint(to, present);
    for (unsigned column = 0; column < PF_COLUMNS; column++)
        if (present >> column & 1)
            to = pf_put_varint(pf_put_varint(to, frames[column].width), frames[column].base);
    for (const struct pf_dict *dict = builder->dicts; dict < builder->dicts + PF_DICTS; dict++) {
        to = pf_put_varint(to, dict->ends.size / PF_ENTRY_END_SIZE);
        to = put_buffer(put_buffer(to, &dict->ends), &dict->bytes);
    }
    return pad(put_buffer(pf_put_varint(to, builder->values.size), &builder->values), start);
}

struct pf_batch *pf_builder_seal_rows(struct pf_builder *builder, const uint32_t *rows,
                                      size_t count)
{
    struct frame frames[PF_COLUMNS];
    size_t stride = PF_ROW_LEAD, most = heap_size(builder) + PF_COLUMNS * PF_VARINT_MAX;
    for (enum pf_column column = 0; column < PF_COLUMNS; column++) {
        frames[column] = frame_of(builder, column);
        stride += frames[column].width;
    }
    stride += stride % 2;
    if (most + count * stride > PF_BATCH_LIMIT)
        pf_fail("a record is larger than the limit of %d MiB", PF_BATCH_LIMIT >> 21);

    struct pf_batch *batch = pf_batch_new(most + count * stride);
    char *to = put_heap(batch->bytes, builder, frames);
    batch->size = (size_t)(to - batch->bytes) + count * stride;
    pack_rows(builder, frames, to, stride, rows, count);
    pf_batch_open(batch, count);
    return batch;
}

struct pf_batch *pf_builder_seal(struct pf_builder *builder)
{
    struct pf_batch *batch = pf_builder_seal_rows(builder, NULL, builder->count);
    pf_builder_clear(builder);
    return batch;
}

struct pf_batch *pf_batch_with_dict(struct pf_batch *batch, enum pf_column column,
                                    const struct pf_dict *dict)
{
    const struct pf_entries *old = &batch->dicts[column];
    struct pf_slice last = pf_entry(old, old->count - 1);
    const char *rest = last.bytes + last.size;
    size_t rows_size = batch->count * batch->columns->stride;
    struct pf_batch *copy = pf_batch_new(batch->size + dict->bytes.size + 1);
    char *to = mempcpy(copy->bytes, batch->bytes, (size_t)(old->ends - batch->bytes));
    to = put_buffer(put_buffer(to, &dict->ends), &dict->bytes);
    to = pad(mempcpy(to, rest, (size_t)(batch->values.bytes + batch->values.size - rest)),
             copy->bytes);
    memcpy(to, batch->bytes + batch->size - rows_size, rows_size + PF_SLACK);
    copy->size = (size_t)(to - copy->bytes) + rows_size;
    pf_batch_open(copy, batch->count);
    pf_batch_release(batch);
    return copy;
}

void pf_batch_patch(struct pf_batch *batch, enum pf_column column, size_t row, int64_t number)
{
    const struct pf_cells *cells = &batch->columns[column];
    char *cell = batch->bytes + (cells->first - batch->bytes) + row * cells->stride;
    pf_store64(cell, (pf_load64(cell) & ~cells->mask) | ((uint64_t)number & cells->mask));
}
