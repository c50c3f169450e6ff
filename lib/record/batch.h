/* A batch is some thousands of records as columns of numbers, with the dictionaries that they refer
 * to. It is the unit of work in every tool. It needs nothing outside itself and never changes, so
 * any thread can read it; and its bytes are the same in memory, in a spill file and, but for their
 * newlines, in a stream. docs/stream.md specifies them. */
#pragma once

#include "record/dict.h"
#include "record/record.h"

enum pf_column {
    /* Each of these holds ids in the dictionary of the same number: see entry.h. */
    PF_COLUMN_PART,
    PF_COLUMN_THREAD,
    PF_COLUMN_LABEL,
    PF_COLUMN_SCHEMA,
    PF_COLUMN_CALLER,  /* the path of the parent; 0 if the spans before this row imply it */
    PF_COLUMN_TEXT,    /* the end of a table's key. Its dictionary holds the values' texts too. */
    PF_COLUMN_PAYLOAD, /* bytes that a table's client keeps with a row */
    PF_DICTS,

    PF_COLUMN_KIND = PF_DICTS, /* with the flags below */
    PF_COLUMN_VALUES,          /* where the row's own fields start in `values` */
    PF_COLUMN_TS,
    PF_COLUMN_DUR,
    PF_COLUMN_SELF,
    PF_COLUMN_DEPTH,

    /* Only a table has these: its key, and about how many bytes the row takes. */
    PF_COLUMN_MAJOR,
    PF_COLUMN_MIDDLE,
    PF_COLUMN_MINOR,
    PF_COLUMN_WEIGHT,
    PF_COLUMNS,
};

enum { PF_KIND_BITS = 0x0f, PF_IS_OPEN = 0x10, PF_HAS_PATH = 0x20 };

/* A column stores only the low bytes in which its numbers differ, and so often none at all. */
struct pf_cells {
    const char *first; /* that of row 0 */
    size_t stride;
    uint64_t mask, base;
};

/* `offset` is the row times the stride, which all columns of a batch share. */
PF_INLINE int64_t pf_cell_at(const struct pf_cells *cells, size_t offset)
{
    return (int64_t)((pf_load64(cells->first + offset) & cells->mask) | cells->base);
}

PF_INLINE int64_t pf_cell(const struct pf_cells *cells, size_t row)
{
    return pf_cell_at(cells, row * cells->stride);
}

/* Whether every row has this number. */
static inline bool pf_cells_are(const struct pf_cells *cells, int64_t number)
{
    return !cells->mask && cells->base == (uint64_t)number;
}

enum {
    PF_BATCH_ROWS = 16 * 1024,   /* what a writer aims for, */
    PF_BATCH_BYTES = 512 * 1024, /* unless it comes to this size first */
    PF_BATCH_LIMIT = 1 << 30,    /* in bytes */
    PF_ROW_LEAD = 2,             /* bytes before a row's cells, for a stream to make it a line */
};

struct pf_batch {
    size_t count;
    struct pf_cells columns[PF_COLUMNS];
    struct pf_entries dicts[PF_DICTS];
    struct pf_slice values;
    uint64_t serial; /* never used again, so fit for a memo */

    /* The result of a consumer's `prepare`. The batch owns both, as it may be spilled or dropped
     * and so never reach that consumer. */
    struct pf_buffer prepared;
    struct pf_batch *prepared_rows; /* some of its rows as a batch of their own, or NULL */

    _Atomic size_t *account; /* if not NULL, `charge` is taken off it when the batch is freed */
    size_t charge;

    /* Only one thread at a time holds references, and only that thread uses these. */
    size_t references;
    uint64_t kind_cells;         /* 0 until they are asked for */
    uint64_t *decoded[PF_DICTS]; /* by id, the serial of the atom that rows.c last made of it */

    size_t size;
    char bytes[]; /* with a buffer's slack */
};

/* Fill `bytes`, then call pf_batch_open(). The caller holds the one reference. */
struct pf_batch *pf_batch_new(size_t size);

/* Finds the columns and dictionaries in the bytes. False if those are no batch of `count` rows. */
bool pf_batch_open(struct pf_batch *batch, size_t count);

/* For bytes from outside: whether every id, kind and time is possible. Entries and values are
 * checked when they are decoded. */
bool pf_batch_is_sound(struct pf_batch *batch);

_Noreturn void pf_fail_corrupt_record(void);

static inline struct pf_batch *pf_batch_retain(struct pf_batch *batch)
{
    batch->references++;
    return batch;
}

/* Subtracts from a store's count of bytes, and frees the count when it reaches 0: a batch may
 * outlive its store. */
void pf_refund(_Atomic size_t *account, size_t charge);

/* `batch` may be NULL. */
void pf_batch_release(struct pf_batch *batch);
/* Frees what `prepare` left. Call it before the batch goes on to another consumer. */
void pf_batch_unprepare(struct pf_batch *batch);
/* The bytes that it holds, with what was prepared. 0 for NULL. */
size_t pf_batch_footprint(const struct pf_batch *batch);

PF_INLINE int64_t pf_batch_cell(const struct pf_batch *batch, enum pf_column column, size_t row)
{
    return pf_cell(&batch->columns[column], row);
}

/* The dictionary's entry that a row refers to. */
PF_INLINE struct pf_slice pf_batch_entry(const struct pf_batch *batch, enum pf_column column,
                                         size_t row)
{
    return pf_entry(&batch->dicts[column], (size_t)pf_batch_cell(batch, column, row));
}

/* Equal for two rows of a batch that are on one track, unless its dictionaries repeat an entry. */
PF_INLINE uint64_t pf_track_ids(const struct pf_batch *batch, size_t row)
{
    return (uint64_t)(pf_batch_cell(batch, PF_COLUMN_PART, row) << 32 |
                      pf_batch_cell(batch, PF_COLUMN_THREAD, row));
}

/* Fails if the id, which came from a value or an entry, is not in the dictionary. */
PF_INLINE struct pf_slice pf_batch_checked_entry(const struct pf_batch *batch, enum pf_column dict,
                                                 uint64_t id)
{
    if (PF_UNLIKELY(id >= batch->dicts[dict].count))
        pf_fail_corrupt_record();
    return pf_entry(&batch->dicts[dict], id);
}

/* A bit for each pf_kind that a row has. */
unsigned pf_batch_kinds(struct pf_batch *batch);

bool pf_batch_has_paths(struct pf_batch *batch);

/* Whether all rows are nested spans of one track, and none is open. */
static inline bool pf_batch_is_plain(const struct pf_batch *batch)
{
    return pf_cells_are(&batch->columns[PF_COLUMN_KIND], PF_SPAN | PF_HAS_PATH) &&
           !batch->columns[PF_COLUMN_PART].mask && !batch->columns[PF_COLUMN_THREAD].mask;
}

/* Marks never share a batch with other records. */
static inline bool pf_batch_is_marks(const struct pf_batch *batch)
{
    return pf_cells_are(&batch->columns[PF_COLUMN_KIND], PF_MARK);
}

/* Rows that follow each other in one batch. */
struct pf_piece {
    struct pf_batch *batch;
    uint32_t first, count;
};

/* Takes the first `count` rows off a piece. */
static inline struct pf_piece pf_piece_take(struct pf_piece *piece, size_t count)
{
    piece->first += (uint32_t)count;
    piece->count -= (uint32_t)count;
    return (struct pf_piece){piece->batch, piece->first - (uint32_t)count, (uint32_t)count};
}
