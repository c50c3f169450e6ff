#include "causes/link.h"
#include "cli/tool.h"

static void begin(struct pf_run *run)
{
    run->into = pf_linker_open(run->spill, run->out);
}

int main(int argc, char **argv)
{
    static const struct pf_tool tool = {
        .name = "pf-link",
        .summary = "join GPU work to its launch, and waiting to its cause",
        .about = "Finds the call that launched each kernel or copy. That work gets launch_path, "
                 "launch_delay, and the innermost operator, shapes, module, annotation and step "
                 "around the launch.\n\n"
                 "Collectives are lined up across ranks as by pf-skew. They get wait, cause and "
                 "waits_for, and kernels bus_bandwidth, in bytes a second.\n\n"
                 "In a trace with MPI's messages and communicators, each call that waited for "
                 "another rank gets those three. Clocks that collectives prove to disagree are "
                 "aligned first.\n\n"
                 "Order and nesting stay as they were. It writes nothing until its input ends.",
        .example = "pf-parse run/ | pf-nest | pf-link | pf-where 'has(device)' | pf-reduce --by "
                   "operator,shapes",
        .output = PF_FILTER,
        .spills = true,
        .needs_nesting = true,
        .begin = begin,
    };
    return pf_main(&tool, argc, argv);
}
