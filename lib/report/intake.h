/* Lets SWIFT dumps and timer logs into a report without pf-nest, as pf-timeline and pf-reduce do.
 */
#pragma once

#include "record/record.h"
#include "table/spill.h"

/* Nests the files that are not nested yet, but fails on such a trace. Closing it closes `out`. */
struct pf_consumer *pf_intake_open(struct pf_spill spill, struct pf_consumer *out);
