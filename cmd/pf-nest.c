#include "calls/nest/nest.h"
#include "cli/tool.h"

static void begin(struct pf_run *run)
{
    run->relies_on = 0; /* it applies the facts that a file states late */
    run->into = pf_nester_open(run->spill, run->out);
}

int main(int argc, char **argv)
{
    static const struct pf_tool tool = {
        .name = "pf-nest",
        .summary = "give every span its depth, parent, path and self time",
        .about =
            "Pairs begin and end events, and finds the tree of each thread from the times alone, "
            "whatever the order of the events. It holds one file at a time, and writes each track "
            "in "
            "start order, parents first.\n\n"
            "Adds the fields depth, parent, path, self, offset and open.",
        .example = "pf-parse x.pfw | pf-nest | pf-reduce --by path",
        .output = PF_FILTER,
        .spills = true,
        .begin = begin,
    };
    return pf_main(&tool, argc, argv);
}
