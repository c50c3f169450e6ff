#include "causes/critical.h"
#include "cli/tool.h"

static void begin(struct pf_run *run)
{
    run->into = pf_critical_open(run->spill, run->out);
}

int main(int argc, char **argv)
{
    static const struct pf_tool tool = {
        .name = "pf-critical",
        .summary = "keep what lies on the critical path",
        .about = "Walks back from the end, through host threads, blocking calls, streams and "
                 "launches, always to what finished last. In an MPI run it goes from each wait to "
                 "the rank that was waited for. It follows pf-link.\n\n"
                 "It writes the stretches of spans that lie on the path, in order of time, each "
                 "with its path and with self equal to dur. Gaps are spans too, named for their "
                 "cause, so the whole adds up to the length of the run, or of the step that "
                 "pf-clip cut out. `inferred` is 1 after a wait whose cause the trace does not "
                 "tell.",
        .example = "pf-parse x.json | pf-nest | pf-link | pf-clip --during 'ProfilerStep#5' | "
                   "pf-critical | pf-reduce",
        .output = PF_FILTER,
        .spills = true,
        .needs_nesting = true,
        .begin = begin,
    };
    return pf_main(&tool, argc, argv);
}
