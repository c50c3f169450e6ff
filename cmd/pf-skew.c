#include "cli/tool.h"
#include "ranks/skew.h"

static struct pf_skew_options options;
static const char *by = "rank", *last;

static void begin(struct pf_run *run)
{
    if (strcmp(by, "rank") != 0)
        options.rows = strcmp(by, "name") == 0 ? PF_SKEW_BY_NAME : PF_SKEW_BY_CALL;
    if (last)
        options.last = strcmp(last, "shortest") == 0 ? PF_LAST_SHORTEST : PF_LAST_LONGEST;
    run->relies_on = PF_LATE_RANK | PF_LATE_UNIT;
    run->into = pf_skew_open(&options, run->spill, run->out);
}

static const struct pf_option option_table[] = {
    {'m', "match", "REGEX", pf_set_string, &options.match,
     "the names to line up (the synchronising collectives of MPI and of GPUs)"},
    {0, "by", "rank|name|call", pf_set_string, &by, "what a row stands for (rank)"},
    {0, "last", "shortest|longest", pf_set_string, &last,
     "which span of a call is the last rank's (longest if the name has a word like step or "
     "epoch; else shortest)"},
    {0, "top", "N", pf_set_count, &options.top, "keep only the first N rows"},
    {0},
};

int main(int argc, char **argv)
{
    static const struct pf_tool tool = {
        .name = "pf-skew",
        .summary = "find the rank that the others wait for",
        .about = "Lines up the same call across ranks: by group and sequence number where the "
                 "trace has them, else by occurrence. In a collective the shortest duration is the "
                 "transfer and the rest is waiting, so clocks need not agree. In a step the others "
                 "wait for the longest.\n\n"
                 "`last` counts the calls in which a rank came last. `cost` is what the other "
                 "ranks waited in those, summed over them, and `delay` is by how much it trailed "
                 "the last but one. `waited` is the rank's own waiting.",
        .example = "pf-parse run/ | pf-nest | pf-skew --top 5\npf-parse run/ | pf-nest | pf-skew "
                   "--match ProfilerStep --by name",
        .options = option_table,
        .output = PF_SUMMARY,
        .spills = true,
        .copies_marks = true,
        .begin = begin,
    };
    return pf_main(&tool, argc, argv);
}
