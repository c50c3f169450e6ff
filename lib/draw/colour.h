/* The colours of names and of magnitudes. */
#pragma once

#include "record/atom.h"

typedef uint32_t pf_colour; /* 0xRRGGBB, and perhaps PF_HATCHED */

enum {
    PF_PAPER = 0xffffff,
    PF_TINT = 0xf3f3f3,
    PF_RULE = 0xd9d9d9,
    PF_GREY = 0xb4b4b4,
    PF_FAINT_INK = 0x666666,
    PF_INK = 0x1a1a1a,
    PF_HATCHED = 1 << 24,
};

enum { PF_HATCH_PITCH = 6 }; /* in dots */

/* The name of the bars that show waiting, which are grey. */
#define PF_WAITING "waiting for a rank"

/* It follows from the name alone, so it is the same in every picture. */
pf_colour pf_colour_of_name(const struct pf_text *name);

/* Colours that are easy to tell apart. */
enum { PF_DISTINCT_COLOURS = 12 };
pf_colour pf_distinct_colour(size_t number);

/* From yellow at 0 to dark violet at 1, evenly darker all the way. */
pf_colour pf_colour_of_size(double share);
/* From blue at -1 through light grey to red at 1. */
pf_colour pf_colour_of_change(double share);

/* Ink or paper, whichever reads better on `ground`. */
pf_colour pf_colour_for_text_on(pf_colour ground);

bool pf_colours_look_alike(pf_colour a, pf_colour b);

/* The lines of a hatched colour, on which its text still reads. */
pf_colour pf_colour_of_hatching(pf_colour ground);

/* Red, green and blue are channels 0, 1 and 2. */
static inline unsigned pf_colour_channel(pf_colour colour, int channel)
{
    return colour >> (16 - 8 * channel) & 0xff;
}
