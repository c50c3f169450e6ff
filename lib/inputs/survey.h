/* A first look at the listed files, to choose those of a folder and to give them ranks. */
#pragma once

#include "inputs/inputs.h"

/* Surveys the settled inputs, and leaves out what only lies in a folder beside a run's traces. */
void pf_survey_inputs(struct pf_inputs *inputs, const struct pf_import_options *options);
