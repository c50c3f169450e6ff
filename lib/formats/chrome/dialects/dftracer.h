/* What DFTracer's events say beyond their meaning as a dialect. See also hashes.h and copies.h. */
#pragma once

#include "formats/chrome/clock.h"
#include "formats/chrome/dialects/dialect.h"

/* The name of the time unit that the event states; empty if it states none. */
struct pf_slice pf_dftracer_unit(const struct pf_event *event);

/* The rank that a metadata event states, or -1. */
int64_t pf_dftracer_rank(const struct pf_event *event);

/* The same, if the first megabytes of a file hold that event. It is written after MPI_Init, some
 * thousands of events in, and records that came before a rank need pf-nest to get it. */
int64_t pf_dftracer_rank_ahead(struct pf_source *source);

/* Whether a counter stands for many calls. */
bool pf_dftracer_is_tally(const struct pf_event *event);

/* Sets count, sum, min and max. Returns what is wrong with the event, or NULL. */
const char *pf_dftracer_read_tally(const struct pf_event *event, struct pf_clock *clock,
                                   struct pf_own_fields *own);
