/* What the files of the reducer share. */
#pragma once

#include "profile/reducer.h"

/* Choose the value, and then the keys: those that were asked for, or else `by`. */
void pf_reducer_measure(struct pf_reducer *reducer, const char *value);
void pf_reducer_start(struct pf_reducer *reducer, const char *by);

/* From now on sums stand in for totals. It keeps the first reason. */
void pf_reducer_lose_total(struct pf_reducer *reducer, const char *reason, const char *detail);

/* `place` is the pf_stats_flag bits that say where the record ran. A group lasts until the next is
 * found. */
struct pf_group *pf_reducer_find_group(struct pf_reducer *reducer, const struct pf_record *record,
                                       unsigned place);
struct pf_group *pf_reducer_group_of_event(struct pf_reducer *reducer,
                                           const struct pf_record *event);

/* Follows the track and the time of the spans, which totals need in order. */
void pf_reducer_advance_to(struct pf_reducer *reducer, const struct pf_record *span);

void pf_reducer_add_to_spread(struct pf_reducer *reducer, struct pf_group *group,
                              const struct pf_value *number);

/* Call before adding a number that is no span's `dur`. */
void pf_reducer_expect_value(struct pf_reducer *reducer, enum pf_type type);

/* Returns the record's group, or NULL if it has no such number. `place` is for a row. */
struct pf_group *pf_reducer_add_value(struct pf_reducer *reducer, const struct pf_record *record,
                                      unsigned place);

void pf_reducer_add_span(struct pf_reducer *reducer, const struct pf_record *span);
void pf_reducer_add_tally(struct pf_reducer *reducer, const struct pf_record *tally);

/* reducer_saved.c and reducer_batches.c build these two on the above. */

void pf_reducer_add_saved(struct pf_reducer *reducer, const struct pf_record *row,
                          const struct pf_saved_row *saved);

/* Lets workers sum up batches, where a span's label or path, and its track, decide its keys. */
void pf_reducer_offer_partials(struct pf_reducer *reducer);
