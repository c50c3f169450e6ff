/* Writes an event's args, and the fields beside them, as the values of a row. */
#pragma once

#include "formats/chrome/dialects/hashes.h"
#include "formats/chrome/own_fields.h"
#include "formats/import.h"

/* Set all but the last for each batch, and clear that. */
struct pf_args {
    const struct pf_import_options *options;
    uint64_t document; /* its version */
    struct pf_hash_uses *hash_uses;
    struct pf_hashes *earlier_hashes; /* see pf_resolve_hash() */
    struct pf_memo schemas;
};

/* Sets the fields of the row after the last, for which there is room. --args spares metadata. */
void pf_write_fields(struct pf_args *args, const struct pf_event *event,
                     const struct pf_own_fields *own, bool is_meta, struct pf_builder *builder);
