/* Divides archives into their ranks. */
#pragma once

#include "inputs/inputs.h"

/* Puts an input for each rank, named ARCHIVE#RANK, in the place of each archive. The archive's own
 * rank goes to one that has only one. One that cannot be opened stays, for its reader to say why.
 */
void pf_divide_archives(struct pf_inputs *inputs);
