#include "cli/picture.h"
#include "draw/heatmap.h"
#include "matrix/matrix.h"

static struct pf_picture picture;
static size_t ranks_per_node;
static struct pf_bins *cells;

static void begin(struct pf_run *run)
{
    pf_run_picture(run, &picture);
    cells = pf_bins_new(run->spill);
    run->into = pf_matrix_open(
        &(struct pf_matrix_options){.spill = run->spill, .status = &run->status}, &cells->input);
}

static void end(struct pf_run *run)
{
    pf_close(&cells->input);
    if (!cells->rows.count)
        pf_fail("the input has no matrix to draw");
    if (ranks_per_node && (!cells->facts.size || cells->facts.ranks_per_node))
        pf_misuse("-n parts ranks into nodes, but this matrix has %s on its sides; leave -n out",
                  cells->facts.size ? "nodes already" : "more than ranks");
    struct pf_sink *sink = pf_sink_open(run->output_path, false);
    pf_heatmap_draw(cells, &picture, ranks_per_node, &sink->buffer);
    pf_sink_close(sink);
    pf_bins_free(cells);
}

static const struct pf_option option_table[] = {
    {'n', "ranks-per-node", "RANKS", pf_set_count, &ranks_per_node,
     "draw lines between nodes of so many ranks"},
    PF_PICTURE_OPTIONS(&picture, "about 7", "about 6"),
    {0},
};

int main(int argc, char **argv)
{
    static const struct pf_tool tool = {
        .name = "pf-heatmap",
        .summary = "draw a matrix",
        .about = "Draws what pf-matrix writes, or a table that it could sum, as PNG, SVG or PDF by "
                 "the name given to -o. Sources run down and destinations across. Colours are "
                 "logarithmic, and white is no traffic. A difference is red where it is positive "
                 "and blue where it is negative. Where there are more ranks than pixels, "
                 "neighbours are summed.",
        .example = "pf-parse mosaic.csv | pf-matrix | pf-heatmap -n 128 -o mosaic.png",
        .options = option_table,
        .output = PF_DOCUMENT,
        .spills = true,
        .begin = begin,
        .end = end,
    };
    return pf_main(&tool, argc, argv);
}
