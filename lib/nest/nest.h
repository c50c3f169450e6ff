/* Pairs begin and end events, and gives every event its path and every span its self time.
 * docs/nesting.md states the rules. */
#pragma once

#include "model/record.h"
#include "store/spool.h"

/* Holds one file at a time. Puts its metadata, each track in start order, and then its mark. */
struct pf_consumer *pf_nester_open(struct pf_spill spill, struct pf_consumer *out);
