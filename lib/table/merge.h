/* Reads sorted runs as one sequence, in pieces that are as long as the order allows. */
#pragma once

#include "table/sort.h"
#include "table/store.h"

/* Batches that follow each other in order. */
typedef PF_LIST(struct pf_stored) pf_sorted_run;

struct pf_merge;

/* Of rows with equal keys, those of earlier runs come first. With `drops_pages`, each page leaves
 * the store as it is reached. The runs and the key must outlive the merge. */
struct pf_merge *pf_merge_new(struct pf_store *store, const struct pf_key_columns *key,
                              pf_sorted_run *runs, size_t count, bool drops_pages);
/* `merge` may be NULL. */
void pf_merge_free(struct pf_merge *merge);

/* False after the last. The piece's batch is borrowed until the next call. */
bool pf_merge_next(struct pf_merge *merge, struct pf_piece *piece);
