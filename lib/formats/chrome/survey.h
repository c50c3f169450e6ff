/* What the start of a JSON file shows, before anything is read. */
#pragma once

#include "formats/import.h"

/* Completes the survey of a file that starts like a trace, or finds that it is none. */
void pf_survey_trace(struct pf_source *source, struct pf_survey *survey);
