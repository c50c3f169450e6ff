/* Whether a run is whole: what its file marks say, with each file held against the others. */
#pragma once

#include "record/record.h"

enum pf_health_rows {
    PF_HEALTH_BY_RANK,
    PF_HEALTH_PROBLEMS_FIRST,
    PF_HEALTH_PROBLEMS_ONLY,
};

/* Takes records and marks. On closing it puts a row for each file and for each stretch of missing
 * ranks, and notes each kind of problem once. The column `problem` is empty for a sound file. Those
 * that pf-nest counts are left out unless it saw every file. Memory follows the number of files. */
struct pf_consumer *pf_health_open(enum pf_health_rows rows, struct pf_consumer *out);
