/* Builds a record's own fields by name, for when they vary from record to record. Where they do
 * not, pf_pool_columns() and an array of values are quicker. */
#pragma once

#include "model/record.h"

struct pf_draft {
    struct pf_pool *pool; /* for the names and the shape, and for texts that the caller makes */
    PF_LIST(const struct pf_text *) names;
    PF_LIST(struct pf_value) values;
};

/* Empties the draft, which may be zeroed or used. What it made before is no longer valid. */
void pf_draft_start(struct pf_draft *draft);
void pf_draft_release(struct pf_draft *draft);

/* Adds a field, or replaces the one of that name. Atoms in `value` stay borrowed. */
void pf_draft_put(struct pf_draft *draft, const struct pf_text *name, struct pf_value value);
void pf_draft_set(struct pf_draft *draft, const char *name, struct pf_value value);
void pf_draft_set_string(struct pf_draft *draft, const char *name, const char *string);
/* Puts each of the record's own fields. */
void pf_draft_merge(struct pf_draft *draft, const struct pf_record *record);

/* Gives `record` the draft's fields in place of its own. */
void pf_draft_finish(struct pf_draft *draft, struct pf_record *record);
