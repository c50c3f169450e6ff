/* Finds the cell of a matrix in a record, and accounts for the rows that hold none. */
#pragma once

#include "matrix/cell.h"
#include "record/field.h"

enum pf_cell_part { PF_CELL_SRC, PF_CELL_DST, PF_CELL_VALUE, PF_CELL_PARTS };

struct pf_picker {
    bool is_pivot;              /* the user named an axis */
    char *names[PF_CELL_PARTS]; /* of the fields that the first cell came from */
    int64_t picked, rejected;
    int64_t coarsened_by; /* what the last row said of itself; 0 for ranks */
    bool saw_table;       /* rows of ranks from a file, as opposed to cells from a matrix */
    /* private */
    struct pf_field fields[PF_CELL_PARTS]; /* zeroed, unless the user named the part */
    bool has_fields, saw_event;
    uint64_t schema;
    size_t places[PF_CELL_PARTS], coarsening_place;
    int64_t untold; /* rows rejected since the last file mark */
    struct pf_buffer complaint;
};

/* A part whose name is NULL is the column `src`, `dst` or `value`, if that names both axes, else
 * the one that the header calls the source or destination, else the next column that is left.
 * Events have no columns: they need both axes named, and are counted unless a value is. */
void pf_picker_init(struct pf_picker *picker, const char *row, const char *column,
                    const char *value);

/* False if the record holds no cell. */
bool pf_pick(struct pf_picker *picker, const struct pf_record *record, struct pf_cell *cell);

/* Makes an integer of a rank that is spelled 3.0 or "3". False if it is no rank. */
bool pf_make_rank(struct pf_value *value);

static inline bool pf_is_rank(struct pf_value value)
{
    return value.type == PF_INTEGER && (pf_uint)value.integer <= PF_RANK_LIMIT;
}

/* Rejects the cell that was just picked, unless it is between two ranks. */
bool pf_require_ranks(struct pf_picker *picker, const struct pf_record *record,
                      struct pf_cell *cell);

/* A cell between two ranks. Its value is borrowed, as a copy would cost more than the rest. */
struct pf_traffic {
    uint32_t src, dst;
    const struct pf_value *value;
};

/* pf_pick() and then pf_require_ranks(). `spare` holds the value if the record cannot. */
PF_INLINE bool pf_pick_traffic(struct pf_picker *picker, const struct pf_record *record,
                               struct pf_traffic *traffic, struct pf_cell *spare)
{
    const struct pf_value *src = &spare->src, *dst = &spare->dst, *value = &spare->value;
    const struct pf_value *values = record->values;
    const size_t *places = picker->places;
    if (PF_LIKELY(record->kind == PF_ROW && record->schema->atom.serial == picker->schema &&
                  picker->picked && !picker->has_fields && !picker->coarsened_by &&
                  pf_is_rank(values[places[PF_CELL_SRC]]) &&
                  pf_is_rank(values[places[PF_CELL_DST]]) &&
                  pf_is_number(values[places[PF_CELL_VALUE]]))) {
        src = &values[places[PF_CELL_SRC]];
        dst = &values[places[PF_CELL_DST]];
        value = &values[places[PF_CELL_VALUE]];
        picker->picked++;
    } else if (!pf_pick(picker, record, spare) || !pf_require_ranks(picker, record, spare)) {
        return false;
    }
    *traffic = (struct pf_traffic){(uint32_t)src->integer, (uint32_t)dst->integer, value};
    return true;
}

/* Puts a mark to `out`, which may be NULL. A file's mark gains its rejected rows as damage. */
void pf_picker_pass_mark(struct pf_picker *picker, const struct pf_record *mark,
                         struct pf_consumer *out);

/* Fails if there were records but no cell. Sets `status`, which may be NULL, if rows were rejected.
 * Call it after the last record. */
void pf_picker_finish(struct pf_picker *picker, int *status, struct pf_consumer *out);
void pf_picker_release(struct pf_picker *picker);
