#include "report/traffic.h"

#include "analysis/matrix.h"
#include "analysis/picker.h"

/* As in a mosaic: two ranks and a number, under their usual names or in the first columns. */
static bool looks_like_cell(const struct pf_record *row)
{
    struct pf_cell cell = {pf_record_get(row, "src"), pf_record_get(row, "dst"),
                           pf_record_get(row, "value")};
    if (cell.src.type == PF_NONE || cell.value.type == PF_NONE) {
        if (row->shape->count < PF_CELL_PARTS ||
            pf_is_hidden(pf_text_slice(row->shape->names[PF_CELL_VALUE])))
            return false;
        cell = pf_cell_of(row);
    }
    return pf_make_rank(&cell.src) && pf_make_rank(&cell.dst) && pf_is_number(cell.value);
}

static void pass_on(struct pf_traffic *traffic, const struct pf_record *record)
{
    if (!traffic->matrix) {
        struct pf_matrix_options options = {.spill = traffic->spill, .status = traffic->status};
        traffic->cells = pf_cells_new(traffic->spill);
        traffic->matrix = pf_matrix_open(&options, &traffic->cells->input);
    }
    pf_put(traffic->matrix, record);
}

void pf_traffic_put(struct pf_traffic *traffic, const struct pf_record *record)
{
    if (record->kind == PF_MARK) {
        traffic->awaits_cells |= pf_is_mark(record, PF_MARK_MATRIX);
        if (traffic->awaits_cells || traffic->matrix)
            pass_on(traffic, record);
    } else if ((traffic->matrix && record->shape->atom.hash == traffic->cell_shape) ||
               traffic->awaits_cells || looks_like_cell(record)) {
        traffic->cell_shape = record->shape->atom.hash;
        traffic->awaits_cells = false;
        pass_on(traffic, record);
    } else {
        traffic->other_rows++;
    }
}

struct pf_cells *pf_traffic_finish(struct pf_traffic *traffic)
{
    if (traffic->matrix) {
        pf_close(traffic->matrix);
        pf_close(&traffic->cells->input);
    }
    return traffic->cells;
}
