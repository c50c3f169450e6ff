/* Joins effects to their causes, and adds fields that tell of those. */
#pragma once

#include "record/record.h"
#include "table/spill.h"

/* Takes nested records, and when it is closed puts them all, in the same order. */
struct pf_consumer *pf_linker_open(struct pf_spill spill, struct pf_consumer *out);
