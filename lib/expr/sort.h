/* A stream of records put in the order of their fields. */
#pragma once

#include "table/order.h"

/* Adds the keys of "rank,-dur", where a minus means from the largest. `reverse` flips them all. */
void pf_order_parse(struct pf_order *order, const char *keys, bool reverse);

/* As pf_ordering_open(), for a stream that a later stage reads: it says that the tracks are no
 * longer in order, and a key that no record has is a misuse. */
struct pf_consumer *pf_stream_sorter_open(struct pf_order *order, struct pf_spill spill,
                                          struct pf_consumer *out);
