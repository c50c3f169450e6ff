/* The driver's checks on what a tool reads. */
#pragma once

#include "cli/tool.h"

/* The `put` of a run's `input`. */
void pf_take_input(struct pf_consumer *input, const struct pf_record *record);
