/* Pairs begin and end events, and gives every event its path and every span its self time.
 * docs/nesting.md states the rules. */
#pragma once

#include "record/record.h"
#include "table/spill.h"

/* The arg in which a span names its callers on another track: from the root down, separated by
 * semicolons, with a backslash before each semicolon or backslash of a name. */
#define PF_CALLERS "pf_callers"

/* Holds one file at a time. Puts its metadata, each track in start order, and then its mark. */
struct pf_consumer *pf_nester_open(struct pf_spill spill, struct pf_consumer *out);
