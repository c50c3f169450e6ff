/* For a file that states its time unit after its events, which were then read as microseconds. */
#pragma once

#include "record/mark.h"

/* A time of the file in true nanoseconds. */
int64_t pf_rescale(const struct pf_file_facts *facts, int64_t time);

/* Rescales the times among a tally's own fields. `facts` must outlive it. */
struct pf_consumer *pf_tally_rescaler_open(const struct pf_file_facts *facts,
                                           struct pf_consumer *out);
