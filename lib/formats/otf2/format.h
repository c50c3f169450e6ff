/* OTF2, as Score-P and EZTrace write it. An archive is named by its anchor file. */
#pragma once

#include "formats/import.h"

#define PF_OTF2_EXTENSION ".otf2"

extern const struct pf_format pf_otf2_format;

/* For the folder X that holds an archive's locations, the anchor X.otf2 beside it; else NULL.
 * Release with free(). */
char *pf_otf2_anchor_of_folder(const char *folder);
