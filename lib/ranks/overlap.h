/* Divides wall time among classes, over all threads or streams of a group at once. */
#pragma once

#include "record/record.h"
#include "table/spill.h"

/* Takes nested records, and puts a row for each class of each group. `by` names the fields that
 * make a group; NULL for the rank and the device. */
struct pf_consumer *pf_overlap_open(const char *by, struct pf_spill spill, struct pf_consumer *out);
