/* Adds fields to some rows of a batch, and decodes none. It may be used on any thread. */
#pragma once

#include "record/batch.h"

/* A copy of `batch` in which the row `rows[i]` also has the own fields of row i of `additions`, in
 * place of any of the same names. `rows` rise. */
struct pf_batch *pf_batch_amend(const struct pf_batch *batch, const struct pf_batch *additions,
                                const uint32_t *rows);
