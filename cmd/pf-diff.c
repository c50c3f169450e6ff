#include "cli/tool.h"
#include "profile/diff.h"

static struct pf_grouping grouping = {.only_adds = true};
static struct pf_diff_options options = {.growth_limit = -1};

static struct pf_reducer *reduce(struct pf_run *run, const char *path)
{
    struct pf_reducer *reducer = pf_reducer_new(grouping, pf_spill_share(run->spill, 4));
    run->relies_on = pf_grouping_relies_on(grouping);
    run->into = &reducer->consumer;
    pf_run_read(run, path);
    run->into = NULL;
    if (!pf_reducer_finish(reducer))
        pf_fail("%s has nothing to compare", path);
    return reducer;
}

static void compare(struct pf_run *run)
{
    const char *old_path = pf_run_take_operand(run, "OLD"),
               *new_path = pf_run_take_operand(run, "NEW");
    if (run->operand_count)
        pf_misuse("there are more than two inputs; join the parts of each run with pf-cat");
    options.allows_partial = run->allows_partial;
    grouping.merges_numbered = !grouping.by;
    struct pf_reducer *old = reduce(run, old_path);
    grouping.by = old->by;
    grouping.value = grouping.value ? grouping.value : old->value;
    struct pf_reducer *new = reduce(run, new_path);
    if (pf_diff(old, new, options, pf_spill_share(run->spill, 2), run->out))
        run->status = PF_OVER_THRESHOLD;
    pf_close(&new->consumer);
    pf_close(&old->consumer);
}

static const struct pf_option option_table[] = {
    {0, "by", "FIELDS", pf_add_to_list, &grouping.by,
     "the keys, such as path (those of OLD if it is a saved profile, else name)"},
    {0, "value", "FIELD", pf_set_string_once, &grouping.value,
     "add up this field, such as self or args.size, in place of total time"},
    {0, "top", "N", pf_set_count, &options.top, "keep only the first N rows"},
    {0, "ignore-under", "TIME", pf_set_duration, &options.least_change,
     "leave out changes of less than TIME, also from --fail-over"},
    {0, "fail-over", "PERCENT", pf_set_percent, &options.growth_limit,
     "exit with 4 if any row grew by more than PERCENT"},
    {0},
};

int main(int argc, char **argv)
{
    static const struct pf_tool tool = {
        .name = "pf-diff",
        .summary = "compare two runs",
        .operands = "OLD NEW",
        .about = "Prints the change in each name's total time and count, largest first, and marks "
                 "what appeared and what vanished. OLD and NEW are record streams, or what "
                 "pf-reduce -b has saved; - is standard input.\n\n"
                 "For --fail-over, a row that appeared is held against the largest old time, and "
                 "the two runs must have as many files.",
        .example = "pf-parse new/ | pf-nest | pf-diff --fail-over 10% --ignore-under 5ms old.pf -",
        .options = option_table,
        .output = PF_SUMMARY,
        .spills = true,
        .copies_marks = true,
        .read = compare,
    };
    return pf_main(&tool, argc, argv);
}
