/* The part of the format that takes libsqlite3. */
#pragma once

#include "formats/import.h"

void pf_read_database(struct pf_import *import);

/* Finds whether a profiler wrote the database, and the rank that it states. */
void pf_survey_database(struct pf_import *import, struct pf_survey *survey);
