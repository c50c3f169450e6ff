/* Brings the records of each file together again, with its mark last, after a sort or shuffle. */
#pragma once

#include "model/record.h"
#include "store/spool.h"

/* Holds events and file marks until it is closed. `first_file` may be NULL. */
struct pf_consumer *pf_regrouper_open(struct pf_spool *spool, size_t atom_budget,
                                      const struct pf_text *first_file, struct pf_consumer *out);
