/* Statistics in the layout of pyLOM's cr_info report. */
#pragma once

#include "io/sink.h"
#include "record/record.h"

/* Takes rows of `count`, the times `sum`, `min` and `max`, and then the keys, which make the name.
 * pyLOM has them by falling sum. The marks before the first row give the ranks for the heading. */
struct pf_consumer *pf_cr_open(struct pf_sink *sink);
