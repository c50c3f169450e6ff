/* The hidden fields that make a profile's row mergeable. All are texts; an empty one is a no.
 * docs/profiles.md specifies them. */
#pragma once

#include "record/table_fields.h"

/* These follow PF_SAVED_FIGURES, which is from pf_append_figures(), and are the same in each row of
 * a profile. */
#define PF_SAVED_LABELS ".by,.value,.stats,.self_flaw,.total_flaw,.trimmed"

enum pf_saved_label {
    PF_SAVED_BY,
    PF_SAVED_VALUE,
    PF_SAVED_STATS,
    PF_SAVED_SELF_FLAW,
    PF_SAVED_TOTAL_FLAW,
    PF_SAVED_TRIMMED,
    PF_SAVED_LABEL_COUNT,
};

/* Where the last row had them. Zeroed is fit for use. */
struct pf_saved_layout {
    uint64_t schema;
    size_t end; /* 0 if it has none */
    uint64_t labels[PF_SAVED_LABEL_COUNT];
};

struct pf_saved_row {
    struct pf_slice figures;
    const char *labels[PF_SAVED_LABEL_COUNT];
    bool is_like_last; /* it has the schema and the labels of the row before */
};

/* False if `row` is not from a saved profile. Fails if it is, and cannot be read. */
bool pf_read_saved_row(struct pf_saved_layout *layout, const struct pf_record *row,
                       struct pf_saved_row *saved);

_Noreturn void pf_fail_altered(void);
