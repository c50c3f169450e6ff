/* Builds a record's own fields by name, for when they vary from record to record. Where they do
 * not, pf_pool_columns() and an array of values are quicker. */
#pragma once

#include "record/record.h"

struct pf_row_builder {
    struct pf_pool *pool; /* for the names and the schema, and for texts that the caller makes */
    PF_LIST(const struct pf_text *) names;
    PF_LIST(struct pf_value) values;
};

/* Empties the row_builder, which may be zeroed or used. What it made before is no longer valid. */
void pf_row_builder_start(struct pf_row_builder *row_builder);
void pf_row_builder_release(struct pf_row_builder *row_builder);

/* Adds a field, or replaces the one of that name. Atoms in `value` stay borrowed. */
void pf_row_builder_put(struct pf_row_builder *row_builder, const struct pf_text *name,
                        struct pf_value value);
void pf_row_builder_set(struct pf_row_builder *row_builder, const char *name,
                        struct pf_value value);
void pf_row_builder_set_string(struct pf_row_builder *row_builder, const char *name,
                               const char *string);
/* Puts each of the record's own fields. */
void pf_row_builder_merge(struct pf_row_builder *row_builder, const struct pf_record *record);

/* Gives `record` the row_builder's fields in place of its own. */
void pf_row_builder_finish(struct pf_row_builder *row_builder, struct pf_record *record);
