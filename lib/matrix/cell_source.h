/* Finds the cell of a matrix in a record, and accounts for the rows that hold none. */
#pragma once

#include "matrix/cell.h"
#include "record/entry.h"
#include "record/field.h"
#include "record/rows.h"

struct pf_cell_source {
    bool is_pivot;              /* the user named an axis */
    char *names[PF_CELL_PARTS]; /* of the fields that the first cell came from */
    int64_t accepted, rejected;
    int64_t coarsened_by; /* the ranks per node that the last row states; 0 for none */
    bool saw_table;       /* rows of ranks from a file, as opposed to cells from a matrix */
    /* private */
    struct pf_field fields[PF_CELL_PARTS]; /* zeroed, unless the user named the part */
    struct pf_field dst, bytes;            /* of a send */
    bool has_fields, saw_event;
    uint64_t schema;
    size_t places[PF_CELL_PARTS], coarsening_place;
    int64_t unreported;                                 /* rows rejected since the last file mark */
    int64_t cancelled_sends, one_sided, bare_exchanges; /* as the file marks count them */
    struct pf_buffer complaint;
    struct pf_rows rows;
    bool takes_sends; /* one has been taken as traffic */
    bool was_plain;   /* the last record began with two ranks and their value */
};

/* A part whose name is NULL is the column `src`, `dst` or `value`, if that names both axes, else
 * the one that the header calls the source or destination, else the next column that is left.
 * Events have no columns. With both axes named, they are counted unless a value is. With neither,
 * each send is a cell from its rank to its `dst`, and its value is its `bytes`. */
void pf_cell_source_init(struct pf_cell_source *source, const char *row, const char *column,
                         const char *value);

/* False if the record holds no cell. */
bool pf_cell_source_read(struct pf_cell_source *source, const struct pf_record *record,
                         struct pf_matrix_cell *cell);

/* Whether the event is a cell although no axis was named. */
bool pf_is_send(struct pf_cell_source *source, const struct pf_record *event);

/* Makes an integer of a rank that is written 3.0 or "3". False if it is no rank. */
bool pf_make_rank(struct pf_value *value);

static inline bool pf_is_rank(struct pf_value value)
{
    return value.type == PF_INTEGER && (pf_uint)value.integer <= PF_RANK_LIMIT;
}

/* Rejects the cell that was just read, unless it is between two ranks. */
bool pf_require_ranks(struct pf_cell_source *source, const struct pf_record *record,
                      struct pf_matrix_cell *cell);

/* A cell between two ranks. Its value is borrowed, as a copy would cost more than the rest. */
struct pf_traffic {
    uint32_t src, dst;
    const struct pf_value *value;
};

/* pf_cell_source_read() and then pf_require_ranks(). `spare` holds the value if the record cannot.
 */
PF_INLINE bool pf_read_traffic(struct pf_cell_source *source, const struct pf_record *record,
                               struct pf_traffic *traffic, struct pf_matrix_cell *spare)
{
    const struct pf_value *src = &spare->src, *dst = &spare->dst, *value = &spare->value;
    const struct pf_value *values = record->values;
    const size_t *places = source->places;
    source->was_plain = false;
    if (PF_LIKELY(record->kind == PF_ROW && record->schema->atom.serial == source->schema &&
                  source->accepted && !source->has_fields && !source->coarsened_by &&
                  pf_is_rank(values[places[PF_CELL_SRC]]) &&
                  pf_is_rank(values[places[PF_CELL_DST]]) &&
                  pf_is_number(values[places[PF_CELL_VALUE]]))) {
        src = &values[places[PF_CELL_SRC]];
        dst = &values[places[PF_CELL_DST]];
        value = &values[places[PF_CELL_VALUE]];
        source->accepted++;
        source->was_plain = places[PF_CELL_SRC] == 0 && places[PF_CELL_DST] == 1 &&
                            places[PF_CELL_VALUE] == 2 && source->coarsening_place == SIZE_MAX;
    } else if (!pf_cell_source_read(source, record, spare) ||
               !pf_require_ranks(source, record, spare)) {
        return false;
    }
    *traffic = (struct pf_traffic){(uint32_t)src->integer, (uint32_t)dst->integer, value};
    return true;
}

/* Gives `take` the sends of a batch, and decodes nothing else. False, having done nothing, unless
 * the batch is of events and the matrix of their bytes. */
bool pf_scan_sends(struct pf_cell_source *source, struct pf_batch *batch,
                   struct pf_consumer *consumer,
                   void take(struct pf_consumer *, struct pf_traffic));

/* For the `put_batch` of a consumer that calls pf_read_traffic(). A row that is laid out like the
 * one before goes straight from its bytes to `take`. Any other is put to the consumer. */
PF_INLINE void pf_scan_traffic(struct pf_cell_source *source, struct pf_batch *batch,
                               struct pf_consumer *consumer,
                               void take(struct pf_consumer *, struct pf_traffic))
{
    bool is_uniform = pf_cells_are(&batch->columns[PF_COLUMN_KIND], PF_ROW) &&
                      !batch->columns[PF_COLUMN_SCHEMA].mask;
    source->was_plain = false;
    if (pf_scan_sends(source, batch, consumer, take))
        return;
    for (size_t row = 0; row < batch->count; row++) {
        if (PF_LIKELY(is_uniform && source->was_plain)) {
            struct pf_cursor cursor = pf_values_of(batch, row);
            struct pf_value src, dst, value;
            pf_read_value(&cursor, &src);
            pf_read_value(&cursor, &dst);
            pf_read_value(&cursor, &value);
            if (PF_LIKELY(pf_is_rank(src) && pf_is_rank(dst) && pf_is_number(value) &&
                          !cursor.is_broken)) {
                source->accepted++;
                take(consumer,
                     (struct pf_traffic){(uint32_t)src.integer, (uint32_t)dst.integer, &value});
                continue;
            }
        }
        struct pf_record record;
        pf_rows_read(&source->rows, batch, row, &record);
        pf_put(consumer, &record);
    }
}

/* Puts a mark to `out`, which may be NULL. A file's mark gains its rejected rows as damage. */
void pf_cell_source_pass_mark(struct pf_cell_source *source, const struct pf_record *mark,
                              struct pf_consumer *out);

/* Fails if there were records but no cell. Sets `status`, which may be NULL, if rows were rejected.
 * Call it after the last record. */
void pf_cell_source_finish(struct pf_cell_source *source, int *status, struct pf_consumer *out);
void pf_cell_source_release(struct pf_cell_source *source);
