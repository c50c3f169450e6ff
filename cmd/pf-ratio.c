#include "base/number.h"
#include "cli/tool.h"
#include "matrix/patmat.h"
#include "matrix/ratio.h"

static struct pf_ratio_options options;
static const char *map;

static void add_sizes(const struct pf_option *option, const char *text)
{
    int64_t size;
    for (struct pf_slice rest = pf_slice_of(text), word; pf_slice_split(&rest, ',', &word);) {
        if (!pf_parse_integer(word, &size) || size < 1 || size > PF_RANK_LIMIT)
            pf_reject(option, text, "whole numbers from 1, such as 128 or 32,64,128");
        PF_PUSH(options.placements) = (struct pf_placement){.ranks_per_node = (uint32_t)size};
    }
}

static void begin(struct pf_run *run)
{
    if (map) {
        struct pf_source *source = pf_source_open_protected(map);
        PF_PUSH(options.placements) = pf_placement_read(source);
        pf_source_close(source);
    }
    if (!options.placements.count)
        pf_misuse("give the size of a node with -n RANKS, or a placement with --map FILE");
    if (pf_run_form_is(run, "patmat"))
        run->out = pf_patmat_open(run->sink);
    options.status = &run->status;
    run->into = pf_ratio_open(&options, run->out);
}

static void end(struct pf_run *run)
{
    (void)run;
    for (size_t i = 0; i < options.placements.count; i++)
        pf_placement_release(&options.placements.items[i]);
    free(options.placements.items);
}

static const struct pf_option option_table[] = {
    {'n', "ranks-per-node", "RANKS", add_sizes, NULL,
     "the size of a node, or sizes to compare: 32,64,128"},
    {0, "map", "FILE", pf_set_string, &map,
     "the real placement: lines of RANK NODE, or a node on a line for each rank in turn"},
    {0},
};

int main(int argc, char **argv)
{
    static const struct pf_tool tool = {
        .name = "pf-ratio",
        .summary = "give the share of communication that stays on each node",
        .about = "A rank's share is what it sends within its node, over all that it sends. Each "
                 "node's row has the min, max, mean and stddev of its ranks' shares, and the share "
                 "of the node as a whole. The row 'all' covers every node.\n\n"
                 "Ranks that send nothing are counted as silent, and left out of the statistics.",
        .example = "pf-parse mosaic.csv | pf-matrix | pf-ratio -n 128",
        .options = option_table,
        .output = PF_SUMMARY,
        .forms = "patmat",
        .begin = begin,
        .end = end,
    };
    return pf_main(&tool, argc, argv);
}
