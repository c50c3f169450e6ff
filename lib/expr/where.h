/* Sets fields of records, and keeps those for which a condition then holds. */
#pragma once

#include "record/record.h"

struct pf_where_options {
    const char *condition;       /* NULL to keep all */
    const char *const *settings; /* each NAME=EXPR, applied in this order */
    size_t setting_count;
    bool keeps_pairs; /* see pf_expression */
};

/* With settings the condition is optional, so the first operand may be a file. Its text alone
 * decides, so that a command means the same in every folder. */
bool pf_looks_like_condition(const char *operand, const char *const *settings,
                             size_t setting_count);

/* Each track stays in order, so `total` stays true of the spans that are kept. `relies_on` gets the
 * pf_late_fact bits that would change the result. */
struct pf_consumer *pf_where_open(const struct pf_where_options *options, struct pf_consumer *out,
                                  unsigned *relies_on);
