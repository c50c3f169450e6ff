/* A batch while it is built: plain arrays, to fill a row or a column at a time, and then to seal.
 * A cell that is not set is 0. Zeroed is empty. */
#pragma once

#include "base/memo.h"
#include "record/batch.h"

enum { PF_USUAL_ROW_SIZE = 16 }; /* of its cells, when sealed */

struct pf_builder {
    size_t count;
    struct pf_dict dicts[PF_DICTS];
    struct pf_buffer values;
    struct pf_memo memo;    /* from what was copied in to its id here; cleared with the rows */
    struct pf_buffer entry; /* for the caller to encode one in */
    size_t deepest;         /* the depth of any path */
    int64_t *columns[PF_COLUMNS]; /* set cells only in those that pf_builder_use() was given */

    /* private */
    unsigned used;                /* a bit for each column that may hold other than zeros */
    uint64_t room_in[PF_COLUMNS]; /* see pf_builder_leave_room() */
    size_t capacity;
    PF_LIST(uint64_t) callers; /* the hashes of the paths of the latest spans, by depth */
    size_t known_callers;      /* the least depth at which those are known */
    PF_LIST(const void *) steps;
    struct {
        uint64_t serial;
        uint32_t part, thread;
    } last_track;
};

void pf_builder_release(struct pf_builder *builder);

/* An empty builder that belongs to this thread, for a short job. */
struct pf_builder *pf_scratch_builder(void);

void pf_builder_grow(struct pf_builder *builder, size_t capacity);
void pf_builder_use(struct pf_builder *builder, enum pf_column column);

/* Makes room for `count` more rows, and returns the place of the first. Columns may move. */
PF_INLINE size_t pf_builder_reserve(struct pf_builder *builder, size_t count)
{
    if (PF_UNLIKELY(builder->count + count > builder->capacity))
        pf_builder_grow(builder, builder->count + count);
    return builder->count;
}

PF_INLINE size_t pf_builder_add_rows(struct pf_builder *builder, size_t count)
{
    builder->count = pf_builder_reserve(builder, count) + count;
    return builder->count - count;
}

PF_INLINE int64_t *pf_builder_column(struct pf_builder *builder, enum pf_column column)
{
    if (PF_UNLIKELY(!(builder->used >> column & 1)))
        pf_builder_use(builder, column);
    return builder->columns[column];
}

/* For a cell that has not been set yet. A column of zeros then costs nothing. */
PF_INLINE void pf_builder_set(struct pf_builder *builder, enum pf_column column, size_t row,
                              int64_t cell)
{
    if (PF_LIKELY(builder->used >> column & 1) || cell)
        pf_builder_column(builder, column)[row] = cell;
}

static inline bool pf_builder_uses(const struct pf_builder *builder, enum pf_column column)
{
    return builder->used >> column & 1;
}

/* Sets every cell of the column to 0, and empties its dictionary if it has one. */
void pf_builder_drop(struct pf_builder *builder, enum pf_column column);

/* Sets every cell of the column to one number. */
void pf_builder_fill(struct pf_builder *builder, enum pf_column column, int64_t cell);

/* Lets pf_batch_patch() put any number from 0 to `most` in this column of the sealed batch. */
static inline void pf_builder_leave_room(struct pf_builder *builder, enum pf_column column,
                                         int64_t most)
{
    builder->room_in[column] |= (uint64_t)most | 1;
}

/* Only for whoever holds the one reference. */
void pf_batch_patch(struct pf_batch *batch, enum pf_column column, size_t row, int64_t number);

/* A copy with other entries in one dictionary, and as many. It takes over the reference. */
struct pf_batch *pf_batch_with_dict(struct pf_batch *batch, enum pf_column column,
                                    const struct pf_dict *dict);

/* Makes an empty builder hold the rows of a batch. */
void pf_builder_load(struct pf_builder *builder, const struct pf_batch *batch);

/* About how many bytes it would take when sealed. */
size_t pf_builder_size(const struct pf_builder *builder);

/* Whether it has reached the size to aim for. */
bool pf_builder_is_full(const struct pf_builder *builder);

/* Empties the builder. */
struct pf_batch *pf_builder_seal(struct pf_builder *builder);
/* Takes the `count` rows that are listed, in that order, and leaves the builder as it is. */
struct pf_batch *pf_builder_seal_rows(struct pf_builder *builder, const uint32_t *rows,
                                      size_t count);
void pf_builder_clear(struct pf_builder *builder);
