/* The part of a report that has, for each rank of each time step, its timeline and its tasks. */
#pragma once

#include "draw/lanes.h"

struct pf_step_views;

struct pf_step_views *pf_step_views_new(struct pf_spill spill);

/* Takes nested records and marks, and passes over those that belong to no step. */
void pf_step_views_put(struct pf_step_views *views, const struct pf_record *record);

/* Appends as many as fit, which is nothing if there were no steps, and releases `views`. `lanes`
 * took the same records, and is closed. */
void pf_step_views_finish(struct pf_step_views *views, struct pf_lanes *lanes, size_t budget,
                          struct pf_buffer *out);
