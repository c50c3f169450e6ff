#include "cli/tool.h"
#include "ranks/overlap.h"

static const char *by;

static void begin(struct pf_run *run)
{
    run->into = pf_overlap_open(by, run->spill, run->out);
}

static const struct pf_option option_table[] = {
    {0, "by", "FIELDS", pf_set_string_once, &by,
     "what makes a group, such as rank,device,step (rank,device)"},
    {0},
};

int main(int argc, char **argv)
{
    static const struct pf_tool tool = {
        .name = "pf-overlap",
        .summary = "divide wall time among compute, communication, copies and I/O",
        .about = "Takes all threads or streams of a group at once. A thread is in the class of its "
                 "innermost span that has one, and in `other` inside any other span.\n\n"
                 "`covered` is the time in which any of them is in a class. `exposed` is the part "
                 "of that which no earlier class hides; the order is compute, comm, memory, io, "
                 "further classes by name, and other. With idle, it adds up to the group's time, "
                 "from its first start to its last end. `bandwidth` is bytes over covered.\n\n"
                 "After pf-link, a device's idle time is parted by the work that ends it: "
                 "idle:host before its launch, idle:launched after, and idle:unknown if the trace "
                 "lacks the launch.",
        .example = "pf-parse run/ | pf-nest | pf-link | pf-overlap --by rank,device,step",
        .options = option_table,
        .output = PF_SUMMARY,
        .spills = true,
        .copies_marks = true,
        .needs_nesting = true,
        .begin = begin,
    };
    return pf_main(&tool, argc, argv);
}
