#include "cli/tool.h"
#include "profile/imbalance.h"

static struct pf_imbalance_options options;

static void begin(struct pf_run *run)
{
    options.over = options.over ? options.over : "rank";
    run->relies_on = pf_grouping_relies_on(options.grouping) |
                     pf_grouping_relies_on((struct pf_grouping){.by = options.over});
    run->into = pf_imbalance_open(&options, run->spill, run->out);
}

static const struct pf_option option_table[] = {
    {0, "by", "FIELDS", pf_add_to_list, &options.grouping.by, "the keys of a row (name)"},
    {0, "over", "FIELDS", pf_add_to_list, &options.over,
     "the unit to compare, such as file or rank,tid (rank)"},
    {0, "value", "FIELD", pf_set_string_once, &options.grouping.value,
     "add up this field, such as self or args.size, in place of total time"},
    {0, "top", "N", pf_set_count, &options.top, "keep only the first N rows"},
    {0},
};

int main(int argc, char **argv)
{
    static const struct pf_tool tool = {
        .name = "pf-imbalance",
        .summary = "show how unevenly time is spread over the ranks",
        .about = "Takes each name's total time on each rank, and prints the min, median, mean and "
                 "max of those, with the slowest rank. The imbalance is max over mean. The saving, "
                 "max less mean, is the time that perfect balance would save; the largest comes "
                 "first. A rank that never ran a name counts as zero.\n\n"
                 "Time in communication, or blocked on a GPU, is waiting. It is taken out of the "
                 "callers' times, and blames no rank; --value dur leaves it in.\n\n"
                 "It also reads what pf-reduce -b --by rank,name has saved.",
        .example = "pf-parse run/ | pf-nest | pf-imbalance --top 10",
        .options = option_table,
        .output = PF_SUMMARY,
        .spills = true,
        .copies_marks = true,
        .begin = begin,
    };
    return pf_main(&tool, argc, argv);
}
