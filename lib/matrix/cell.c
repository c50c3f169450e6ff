#include "matrix/cell.h"

void pf_put_matrix_mark(struct pf_consumer *out, const struct pf_matrix_facts *facts)
{
    struct pf_row_builder mark = {0};
    pf_mark_start(&mark, PF_MARK_MATRIX);
    pf_row_builder_set(&mark, "size", pf_integer(facts->size));
    pf_row_builder_set(&mark, "ranks_per_node", pf_integer(facts->ranks_per_node));
    pf_row_builder_set(&mark, "is_difference", pf_integer(facts->is_difference));
    pf_row_builder_set_string(&mark, "row_name", facts->row_name);
    pf_row_builder_set_string(&mark, "column_name", facts->column_name);
    pf_row_builder_set_string(&mark, "value_name", facts->value_name);
    pf_mark_put(&mark, out);
    pf_row_builder_release(&mark);
}

static int64_t count_in(const struct pf_record *mark, const char *name)
{
    struct pf_value value = pf_record_get(mark, name);
    bool fits = value.type == PF_INTEGER && value.integer >= 0 && value.integer <= INT64_MAX;
    return fits ? (int64_t)value.integer : 0;
}

bool pf_read_matrix_mark(const struct pf_record *record, struct pf_matrix_facts *facts)
{
    if (!pf_is_mark(record, PF_MARK_MATRIX))
        return false;
    *facts = (struct pf_matrix_facts){.size = count_in(record, "size"),
                                      .ranks_per_node = count_in(record, "ranks_per_node"),
                                      .is_difference = count_in(record, "is_difference"),
                                      .row_name = pf_record_string(record, "row_name"),
                                      .column_name = pf_record_string(record, "column_name"),
                                      .value_name = pf_record_string(record, "value_name")};
    return true;
}
