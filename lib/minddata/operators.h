/* Reads either of MindData's JSON files. An operator's members tell which it is. */
#pragma once

#include "formats/import.h"

void pf_read_minddata_operators(struct pf_import *import, const struct pf_track *track);
