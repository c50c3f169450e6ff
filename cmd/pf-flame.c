#include "cli/picture.h"
#include "draw/flame.h"

static struct pf_picture picture;
static struct pf_tree tree;

static void begin(struct pf_run *run)
{
    pf_run_picture(run, &picture);
    pf_flame_prepare(&tree, pf_flame_least_share(&picture));
    run->into = pf_tree_open(&tree, run->spill);
}

static void end(struct pf_run *run)
{
    if (pf_to_real(tree.root.total) <= 0)
        pf_fail("the input has no calls to draw, or they add up to nothing");
    struct pf_sink *sink = pf_sink_open(run->output_path, false);
    pf_flame_draw(&tree, &picture, &sink->buffer);
    pf_sink_close(sink);
    pf_tree_release(&tree);
}

static const struct pf_option option_table[] = {
    {0, "metric", "FIELD", pf_set_string, &tree.metric, "add up FIELD in place of time"},
    {0, "path", "FIELD", pf_set_string_once, &tree.path,
     "go by another path, such as pf-link's launch_path; spans without it are left out"},
    {0, "callers", "NAME", pf_set_string, &tree.callers,
     "turn the graph over: NAME is at the foot, with its callers above it"},
    PF_PICTURE_OPTIONS(&picture, "12", "what the calls need"),
    {0},
};

int main(int argc, char **argv)
{
    static const struct pf_tool tool = {
        .name = "pf-flame",
        .summary = "draw the call tree as a flame graph",
        .about = "Draws each call path as a frame on top of its caller, as wide as its total time "
                 "over all ranks and threads, the widest first. The picture is PNG, SVG or PDF by "
                 "the name given to -o; in an SVG, each frame tells its figures when the pointer "
                 "rests on it. A name has the colour that pf-timeline gives it.\n\n"
                 "It takes nested records, or a profile that pf-reduce -b --by path saved.",
        .example = "pf-parse run/ | pf-nest | pf-flame -o flame.svg",
        .options = option_table,
        .output = PF_DOCUMENT,
        .spills = true,
        .needs_nesting = true,
        .begin = begin,
        .end = end,
    };
    return pf_main(&tool, argc, argv);
}
