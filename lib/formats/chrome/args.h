/* An event's args as a record's own fields. */
#pragma once

#include "formats/chrome/fields.h"
#include "formats/chrome/hashes.h"
#include "formats/chrome/labels.h"
#include "formats/import.h"

struct pf_args {
    const struct pf_import_options *options;
    struct pf_labels *labels;
    struct pf_hashes hashes;
    /* private */
    PF_LIST(struct pf_value) values;
    PF_LIST(const struct pf_text *) names;
    struct pf_buffer name;
};

void pf_args_release(struct pf_args *args);

struct pf_value pf_token_value(struct pf_labels *labels, const struct pf_token *token);

/* Sets the record's schema and values, which last until the next call. --args spares metadata. */
void pf_args_fill(struct pf_args *args, const struct pf_event *event,
                  const struct pf_own_fields *own, struct pf_record *record);
