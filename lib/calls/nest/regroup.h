/* Brings each file's events and mark together again, after a sort or shuffle. */
#pragma once

#include "table/store.h"

/* Puts them when it is closed: `first_file`, and then the others as they first appeared. */
struct pf_consumer *pf_regrouper_open(struct pf_store *store, struct pf_slice first_file,
                                      struct pf_consumer *out);
