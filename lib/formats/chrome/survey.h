/* What the name and the start of a JSON file show, before anything is read. */
#pragma once

#include "formats/import.h"

/* The first bytes of pf's own export, by which a folder's listing leaves it out. */
#define PF_EXPORT_SIGNATURE "{\"exportedBy\":\"pf\""

/* Completes the survey of a file that starts like a trace, or finds that it is none. */
void pf_survey_trace(struct pf_import *import, struct pf_survey *survey);

/* The part of a path that all traces of one process share. Mostly that is all of it. */
struct pf_slice pf_process_stem(const char *path);
