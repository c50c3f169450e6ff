/* Finds the cell of a matrix in a record, and accounts for the rows that hold none. */
#pragma once

#include "analysis/cell.h"
#include "model/field.h"

enum pf_cell_part { PF_CELL_SRC, PF_CELL_DST, PF_CELL_VALUE, PF_CELL_PARTS };

struct pf_picker {
    bool is_pivot;              /* the user named an axis */
    char *names[PF_CELL_PARTS]; /* of the fields that the first cell came from */
    int64_t picked, rejected;
    /* private */
    struct pf_field fields[PF_CELL_PARTS]; /* zeroed, unless the user named the part */
    bool has_fields, saw_event;
    uint64_t shape;
    size_t places[PF_CELL_PARTS];
    int64_t untold; /* rows rejected since the last file mark */
    struct pf_buffer complaint;
};

/* A part whose name is NULL is the column `src`, `dst` or `value`, else the first column that is
 * left. Events have no columns: they need both axes named, and are counted unless a value is. */
void pf_picker_init(struct pf_picker *picker, const char *row, const char *column,
                    const char *value);

bool pf_pick_slowly(struct pf_picker *picker, const struct pf_record *record, struct pf_cell *cell);

/* False if the record holds no cell. */
PF_INLINE bool pf_pick(struct pf_picker *picker, const struct pf_record *record,
                       struct pf_cell *cell)
{
    const struct pf_value *values = record->values;
    if (PF_UNLIKELY(record->kind != PF_ROW || record->shape->atom.serial != picker->shape ||
                    !picker->picked || picker->has_fields ||
                    !pf_is_number(values[picker->places[PF_CELL_VALUE]])))
        return pf_pick_slowly(picker, record, cell);
    picker->picked++;
    *cell =
        (struct pf_cell){values[picker->places[PF_CELL_SRC]], values[picker->places[PF_CELL_DST]],
                         values[picker->places[PF_CELL_VALUE]]};
    return true;
}

/* Makes an integer of a rank that is spelled 3.0 or "3". False if it is no rank. */
bool pf_make_rank(struct pf_value *value);

static inline bool pf_is_rank(struct pf_value value)
{
    return value.type == PF_INTEGER && (pf_uint)value.integer <= PF_RANK_LIMIT;
}

bool pf_require_ranks_slowly(struct pf_picker *picker, const struct pf_record *record,
                             struct pf_cell *cell);

/* Rejects the cell that was just picked, unless it is between two ranks. */
PF_INLINE bool pf_require_ranks(struct pf_picker *picker, const struct pf_record *record,
                                struct pf_cell *cell)
{
    return PF_LIKELY(pf_is_rank(cell->src) && pf_is_rank(cell->dst)) ||
           pf_require_ranks_slowly(picker, record, cell);
}

/* Puts a mark to `out`, which may be NULL. A file's mark gains the file's rejected rows as damage.
 */
void pf_picker_pass_mark(struct pf_picker *picker, const struct pf_record *mark,
                         struct pf_consumer *out);

/* Fails if there were records but no cell. Sets `status`, which may be NULL, if rows were rejected.
 * Call it after the last record. */
void pf_picker_finish(struct pf_picker *picker, int *status, struct pf_consumer *out);
void pf_picker_release(struct pf_picker *picker);
