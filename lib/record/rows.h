/* The adapter between batches and records, for code that takes or makes one record at a time. */
#pragma once

#include "record/builder.h"

/* Adds a row, and returns its place. With `keeps_order`, the caller will seal the rows as they
 * come, so that a row's path may be left to follow from the spans before it. */
size_t pf_builder_add_record(struct pf_builder *builder, const struct pf_record *record,
                             bool keeps_order);

/* Seals rows of numbers: PF_ROWs for which the caller has set only the values and their places. */
struct pf_batch *pf_builder_seal_table(struct pf_builder *builder, const struct pf_schema *schema);

/* Collects records into batches, marks apart. Set the first two; the rest starts zeroed. */
struct pf_batcher {
    void (*take)(struct pf_consumer *owner, struct pf_batch *batch); /* borrows the batch */
    struct pf_consumer *owner;
    struct pf_builder builder;
    bool has_marks;
    size_t memo_count, dicts_size;
};

void pf_batcher_put(struct pf_batcher *batcher, const struct pf_record *record);
void pf_batcher_flush(struct pf_batcher *batcher);

struct pf_row_label {
    const struct pf_text *name, *cat;
};

/* Decodes the rows of batches. Zeroed is ready. */
struct pf_rows {
    bool skips_paths; /* a `path` then only says that there is one; rows may be read in any order */
    struct pf_pool *pool;
    size_t pool_limit;
    struct pf_memo tracks; /* from a batch's ids to the number of a track in the pool */
    PF_LIST(struct pf_row_label) labels;
    const struct pf_path *last_path; /* of the latest span */
    PF_LIST(struct pf_value) values;
    PF_LIST(uint32_t) steps;
};

void pf_rows_release(struct pf_rows *rows);

/* The record lasts until the next call. Rows may be read in any order, unless they were added with
 * `keeps_order`. */
void pf_rows_read(struct pf_rows *rows, struct pf_batch *batch, size_t row,
                  struct pf_record *record);

/* Puts each row of the batch as a record. */
void pf_put_rows(struct pf_rows *rows, struct pf_batch *batch, struct pf_consumer *out);

/* The same, unless the consumer can take the batch whole. Marks always go one by one. */
void pf_put_batch(struct pf_rows *rows, struct pf_batch *batch, struct pf_consumer *out);

static inline void pf_prepare_batch(const struct pf_consumer *out, struct pf_batch *batch)
{
    if (out->prepare && !pf_batch_is_marks(batch))
        out->prepare(out, batch);
}
