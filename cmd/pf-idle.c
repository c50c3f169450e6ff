#include "cli/tool.h"
#include "ranks/idle.h"

static size_t row_count;
static struct pf_idle_options options = {.row_count = &row_count};

static void begin(struct pf_run *run)
{
    options.spill = run->spill;
    run->relies_on = PF_LATE_RANK | PF_LATE_UNIT;
    run->into = pf_idle_open(&options, run->out);
}

static void end(struct pf_run *run)
{
    (void)run;
    if (!row_count)
        pf_fail("the input has no spans on any thread; give it a trace or a SWIFT dump");
}

static const struct pf_option option_table[] = {
    {0, "per-rank", NULL, pf_set_flag, &options.per_rank,
     "a row for each rank, which sums its threads, and one for each of its GPUs"},
    {0, "gaps", NULL, pf_set_flag, &options.with_gaps,
     "add the number of gaps between spans, and their min, mean and max"},
    {0},
};

int main(int argc, char **argv)
{
    static const struct pf_tool tool = {
        .name = "pf-idle",
        .summary = "give each thread's busy and dead time",
        .about =
            "Divides each thread's time into busy, inside any span, and the dead time before "
            "its first span, between spans and after its last. The column idle is the dead "
            "time's share, from 0 to 1. Threads that ran nothing are shown too. With --per-rank, "
            "a GPU is busy when any of its streams is.\n\n"
            "The time is a SWIFT rank's step, or else runs from the first to the last time in "
            "the thread's file, less what pf-clip cut out. Spans may come in any order; only begin "
            "and end events and "
            "unfinished spans need pf-nest in front.",
        .example = "pf-parse thread_info_MPI-step2.dat | pf-idle",
        .options = option_table,
        .output = PF_SUMMARY,
        .spills = true,
        .begin = begin,
        .end = end,
    };
    return pf_main(&tool, argc, argv);
}
