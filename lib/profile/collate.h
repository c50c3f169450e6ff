/* Brings together the members that have equal keys, for any number of keys. A key and a member are
 * each a few values. */
#pragma once

#include "record/value.h"
#include "table/spill.h"

/* `members` are `count` runs of values, end to end. All is borrowed until the visitor returns. */
typedef void pf_members_visitor(void *context, const struct pf_value *key,
                                const struct pf_value *members, size_t count);

struct pf_collator;

struct pf_collator *pf_collator_new(size_t key_size, size_t member_size, struct pf_spill spill,
                                    pf_members_visitor *visit, void *context);

/* `values` are the key and then the member. */
void pf_collator_add(struct pf_collator *collator, const struct pf_value *values);

/* Visits each key once, with its members in order of their values, and releases the collator. */
void pf_collator_close(struct pf_collator *collator);
