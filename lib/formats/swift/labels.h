/* The names of SWIFT's task types and subtypes, whose numbers change from release to release. */
#pragma once

#include "formats/import.h"

enum { PF_SWIFT_TYPE_LIMIT = 256 };

struct pf_swift_labels {
    const struct pf_text *types[PF_SWIFT_TYPE_LIMIT], *subtypes[PF_SWIFT_TYPE_LIMIT];
    bool were_found;
};

bool pf_is_swift_label_file(const char *path);

/* Fills zeroed `labels` as --labels says, or from the files beside the dump, if there are any. */
void pf_load_swift_labels(struct pf_swift_labels *labels, const struct pf_import *import,
                          struct pf_pool *pool);
