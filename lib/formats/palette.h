/* Colours for the names that a producer always uses, chosen so that no two look alike. */
#pragma once

#include "record/atom.h"

/* 0xRRGGBB, or 0 for any other name. */
uint32_t pf_palette_find(const struct pf_text *name);
