/* Statistics in the layout of pyLOM's cr_info report. */
#pragma once

#include "base/sink.h"
#include "model/record.h"

/* Takes rows in the order in which to print them, which for pyLOM is by falling sum. The fields
 * before `count` make the name, and the times `sum`, `min` and `max` follow somewhere. The marks
 * that come before the first row give the number of ranks for the heading. */
struct pf_consumer *pf_cr_open(struct pf_sink *sink);
