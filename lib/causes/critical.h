/* Keeps what lies on the critical path. */
#pragma once

#include "record/record.h"
#include "table/spill.h"

/* Takes linked records, and when it is closed puts the stretches of each file's path. */
struct pf_consumer *pf_critical_open(struct pf_spill spill, struct pf_consumer *out);
