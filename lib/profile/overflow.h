/* Where groups go when memory is full. They come back with equal keys next to each other. */
#pragma once

#include "profile/stats.h"
#include "table/old_spool.h"

struct pf_overflow;

struct pf_overflow *pf_overflow_new(size_t key_count, struct pf_spill spill);
void pf_overflow_free(struct pf_overflow *overflow);

void pf_overflow_add(struct pf_overflow *overflow, uint64_t hash, const struct pf_value *keys,
                     const struct pf_stats *figures);

/* Ends adding, and moves to the next group. False after the last. Sets `may_repeat` if the group
 * may have the keys of one before it. */
bool pf_overflow_next(struct pf_overflow *overflow, bool *may_repeat);

/* Makes that group's keys in `pool`, and returns its figures for pf_stats_merge_saved(). */
struct pf_slice pf_overflow_read(struct pf_overflow *overflow, struct pf_pool *pool,
                                 struct pf_value *keys);
