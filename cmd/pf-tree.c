#include "cli/tool.h"
#include "profile/tree_output.h"

static struct pf_tree tree;
static int64_t depth = -1;
static bool shows_calls;
static struct pf_branch_writer *writer;

static struct pf_branch_writer *open_writer(struct pf_run *run)
{
    if (pf_run_form_is(run, "folded"))
        return pf_folded_open(run->sink);
    if (pf_run_form_is(run, "dot"))
        return pf_dot_open(run->sink);
    if (pf_run_form_is(run, "hatchet"))
        return pf_hatchet_open(run->sink, tree.metric);
    return pf_tree_rows_open(run->out, tree.metric, pf_run_form_is(run, "table"));
}

static void begin(struct pf_run *run)
{
    if (shows_calls && (tree.callers || tree.path || pf_run_form_is(run, "folded")))
        pf_misuse("%s merges calls, so it cannot go with --calls", tree.callers ? "--callers"
                                                                   : tree.path  ? "--path"
                                                                                : "--to folded");
    if (shows_calls && tree.metric && pf_calls_show(tree.metric))
        tree.metric = NULL;
    tree.levels = (size_t)depth + 1;
    writer = open_writer(run);
    run->into = shows_calls ? pf_calls_open(&tree, writer) : pf_tree_open(&tree, run->spill);
}

static void end(struct pf_run *run)
{
    (void)run;
    if (tree.device_total.type != PF_NONE && !tree.path)
        pf_note(
            "shares are of all host threads together, and from %s down, of all streams together",
            tree.device_root);
    pf_put_tree(&tree, writer);
    writer->close(writer);
    pf_tree_release(&tree);
}

static const struct pf_option option_table[] = {
    {0, "depth", "N", pf_set_integer, &depth, "show calls down to depth N; a root has depth 0"},
    {0, "min", "PERCENT", pf_set_percent, &tree.min_share,
     "leave out calls with a smaller share, such as 1%"},
    {0, "metric", "FIELD", pf_set_string_once, &tree.metric,
     "add up this field in place of time; with --calls, show it too"},
    {0, "path", "FIELD", pf_set_string_once, &tree.path,
     "go by another path, such as pf-link's launch_path; spans without it are left out"},
    {0, "callers", "NAME", pf_set_string_once, &tree.callers,
     "invert the tree: NAME is the root, and its callers are below it"},
    {0, "calls", NULL, pf_set_flag, &shows_calls,
     "give each call a node of its own, in order of time, with its ts, pid and tid"},
    {0},
};

int main(int argc, char **argv)
{
    static const struct pf_tool tool = {
        .name = "pf-tree",
        .summary = "print the call tree",
        .about = "Merges nested spans by their call path, over all threads and ranks, and prints "
                 "each node under its caller, longest total first. It also reads what "
                 "pf-reduce -b --by path has saved.\n\n"
                 "--to folded is for flamegraph.pl and speedscope, --to dot for Graphviz, and "
                 "--to hatchet for Hatchet's GraphFrame.from_literal.",
        .example = "pf-parse run/ | pf-nest | pf-tree --min 1%",
        .options = option_table,
        .output = PF_SUMMARY,
        .forms = "folded|dot|hatchet",
        .spills = true,
        .copies_marks = true,
        .needs_nesting = true,
        .begin = begin,
        .end = end,
    };
    return pf_main(&tool, argc, argv);
}
