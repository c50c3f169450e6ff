/* Sorts records by their fields, at any size. */
#pragma once

#include "record/field.h"
#include "table/spill.h"

/* Deeper paths come after all texts, by their depth: to spell each path of one stack takes the
 * square of its depth. */
enum { PF_SORTED_PATH_DEPTH = 1000 };

struct pf_order_key {
    struct pf_field field;
    bool descending;
};

/* Numbers, and texts that spell one, come before other texts, which go by their bytes. A missing
 * value comes last in either direction. Ties keep their order. */
struct pf_order {
    PF_LIST(struct pf_order_key) keys;
    size_t top; /* keep only so many records, in memory for that many; 0 for all */
};

void pf_order_add(struct pf_order *order, struct pf_slice field, bool descending);
void pf_order_release(struct pf_order *order);

/* Holds the records that it is given, and puts them in order when it is closed. Marks go straight
 * through. `order` must outlive it. */
struct pf_consumer *pf_ordering_open(struct pf_order *order, struct pf_spill spill,
                                     struct pf_consumer *out);
