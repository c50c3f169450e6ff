/* What the commands that draw a picture have in common. */
#pragma once

#include "cli/tool.h"
#include "draw/canvas.h"

/* Rows of an option table, for the pf_picture at `picture`. The rest name the defaults. */
// clang-format off
#define PF_PICTURE_OPTIONS(picture, usual_width, usual_height)                                    \
    {0, "width", "INCHES", pf_set_real, &(picture)->width, "the width (" usual_width ")"},        \
    {0, "height", "INCHES", pf_set_real, &(picture)->height, "the height (" usual_height ")"},    \
    {0, "dpi", "N", pf_set_real, &(picture)->dpi,                                                 \
     "pixels to the inch (100 in a PNG; 200 for the finest detail of an SVG or PDF)"},            \
    {0, "title", "TEXT", pf_set_string, &(picture)->title, "a line above the picture"}
// clang-format on

/* Takes the format from the name given to -o, and checks the size, before any input is read. */
static inline void pf_run_picture(const struct pf_run *run, struct pf_picture *picture)
{
    if (!run->output_path)
        pf_misuse("name the picture: add -o FILE.png, FILE.svg or FILE.pdf");
    if (!pf_picture_format_of(run->output_path, &picture->format))
        pf_misuse("%s: end the name in .png, .svg or .pdf", run->output_path);
    pf_picture_check(picture);
}
