/* A first look at the listed files, to choose those of a folder and to give them ranks. */
#pragma once

#include "import/import.h"

struct pf_inputs;

struct pf_survey {
    enum pf_contents holds;
    bool is_unreadable; /* such as a file that a crash left empty; `holds` goes by its name */
    bool is_export;     /* pf wrote it */
    bool states_rank;   /* near its start */
    int64_t rank, world_size;
    bool is_inherited; /* from a file whose name differs only in its digits */
};

/* Surveys the settled inputs, and leaves out what only lies in a folder beside a run's traces. */
void pf_survey_inputs(struct pf_inputs *inputs, const struct pf_import_options *options);
