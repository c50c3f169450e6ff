/* Makes the offsets of all files count from one moment. */
#pragma once

#include "record/record.h"
#include "table/store.h"

#define PF_EARLIEST_START INT64_MIN /* for `zero`: the start of the file that starts first */

/* Takes nested records, and puts them with `zero` as their origin. To find the earliest start, it
 * holds them all in `store` until it is closed. Closing it closes `out` too. */
struct pf_consumer *pf_zero_open(int64_t zero, struct pf_store *store, struct pf_consumer *out);
