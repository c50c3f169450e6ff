/* Writes an event's args, and the fields beside them, as the values of a row. */
#pragma once

#include "formats/chrome/dialects/hashes.h"
#include "formats/chrome/own_fields.h"
#include "formats/import.h"

/* For each batch, clear `schemas` and set the rest. */
struct pf_args {
    const struct pf_import_options *options;
    uint64_t document; /* its version */
    struct pf_hash_uses *hash_uses;
    struct pf_hashes *earlier_hashes; /* see pf_resolve_hash() */
    struct pf_memo schemas;
};

/* Sets the fields of the builder's next row, for which there is room. Metadata keeps all its args,
 * whatever --args says. */
void pf_write_fields(struct pf_args *args, const struct pf_event *event,
                     const struct pf_own_fields *own, bool is_meta, struct pf_builder *builder);
