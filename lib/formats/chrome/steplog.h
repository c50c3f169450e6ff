/* A Trace Event file to which many processes append the steps of a job at once.
 *
 * Spans nest by their times alone, so steps that run side by side need a thread each: a lane. A
 * step takes the lane of the step that it runs in, unless a sibling is there; then it names its
 * callers. */
#pragma once

#include "base/core.h"

#define PF_TRACE_VARIABLE "PF_TRACE"

struct pf_logged_step;

/* Opens the log, starts the clock, and sets the environment for the steps within this one. */
struct pf_logged_step *pf_steplog_begin(const char *path, const char *name);

/* Appends the step and releases it. If that fails, says so and returns false. */
bool pf_steplog_end(struct pf_logged_step *step, int exit_code);
