#include "report/mosaic.h"

#include "matrix/cell_source.h"
#include "matrix/matrix.h"

/* As in a mosaic: two ranks and a number, under their usual names or in the first columns. */
static bool looks_like_cell(const struct pf_record *row)
{
    struct pf_matrix_cell cell = {pf_record_get(row, "src"), pf_record_get(row, "dst"),
                                  pf_record_get(row, "value")};
    if (cell.src.type == PF_NONE || cell.value.type == PF_NONE) {
        if (row->schema->count < PF_CELL_PARTS ||
            pf_is_hidden(pf_text_slice(row->schema->names[PF_CELL_VALUE])))
            return false;
        cell = pf_cell_of(row);
    }
    return pf_make_rank(&cell.src) && pf_make_rank(&cell.dst) && pf_is_number(cell.value);
}

static void pass_on(struct pf_mosaic *mosaic, const struct pf_record *record)
{
    if (!mosaic->matrix) {
        struct pf_matrix_options options = {.spill = mosaic->spill, .status = mosaic->status};
        mosaic->cells = pf_bins_new(mosaic->spill);
        mosaic->matrix = pf_matrix_open(&options, &mosaic->cells->input);
    }
    pf_put(mosaic->matrix, record);
}

void pf_mosaic_put(struct pf_mosaic *mosaic, const struct pf_record *record)
{
    if (record->kind == PF_MARK) {
        mosaic->awaits_cells |= pf_is_mark(record, PF_MARK_MATRIX);
        if (mosaic->awaits_cells || mosaic->matrix)
            pass_on(mosaic, record);
    } else if ((mosaic->matrix && record->schema->atom.hash == mosaic->cell_schema) ||
               mosaic->awaits_cells || looks_like_cell(record)) {
        mosaic->cell_schema = record->schema->atom.hash;
        mosaic->awaits_cells = false;
        pass_on(mosaic, record);
    } else {
        mosaic->other_rows++;
    }
}

struct pf_bins *pf_mosaic_finish(struct pf_mosaic *mosaic)
{
    if (mosaic->matrix) {
        pf_close(mosaic->matrix);
        pf_close(&mosaic->cells->input);
    }
    return mosaic->cells;
}
