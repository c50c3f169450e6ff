/* The distinct values along one side of a matrix. Each is numbered as it arrives, and gets its
 * place once all are known. */
#pragma once

#include "record/value.h"
#include "table/spill.h"

/* Zeroed is empty. */
struct pf_axis_values {
    PF_LIST(struct pf_value) values; /* by number */
    size_t *places, *numbers;        /* after sorting: by number, and by place */
    /* private */
    struct pf_pool *pool;
    struct pf_index index;
};

void pf_axis_values_release(struct pf_axis_values *axis);

/* The value's number. It is added if it is new. */
size_t pf_axis_values_find(struct pf_axis_values *axis, struct pf_value value);

/* In the order of table/order.h. With `is_natural`, f2 comes before f10. */
void pf_axis_values_sort(struct pf_axis_values *axis, bool is_natural, struct pf_spill spill);

static inline struct pf_value pf_axis_value_at(const struct pf_axis_values *axis, size_t place)
{
    return axis->values.items[axis->numbers[place]];
}
