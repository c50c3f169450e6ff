/* Names that end in # and a number, such as step#12, which stand for one thing: step#N. */
#pragma once

#include "record/batch.h"

/* The name step#12 less its number; any other as it is. */
struct pf_slice pf_unnumbered(struct pf_slice name);

/* The batch with step#N for step#12, in names and paths. It takes over the reference. */
struct pf_batch *pf_batch_unnumbered(struct pf_batch *batch);
