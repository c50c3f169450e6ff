/* Cuts records down to some of their fields. */
#pragma once

#include "record/field.h"

/* Puts a row of `fields` for each record, and passes marks on. `fields` must outlive it. */
struct pf_consumer *pf_projection_open(struct pf_fields *fields, struct pf_consumer *out);
