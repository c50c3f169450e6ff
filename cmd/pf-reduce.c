#include <unistd.h>

#include "cli/tool.h"
#include "formats/pylom/writer.h"
#include "profile/reduce.h"

static struct pf_profile_options options;
static pf_strings values;

static void begin(struct pf_run *run)
{
    if (pf_run_form_is(run, "cr")) {
        if (options.stats || values.count)
            pf_misuse("--to cr has its own columns of times; leave out --stats and --value");
        options.stats = "count,sum,min,max";
        run->out = pf_cr_open(run->sink);
    }
    options.is_saved = pf_run_form_is(run, "records");
    options.values = values.items;
    options.value_count = values.count;
    run->relies_on = values.count ? 0 : pf_grouping_relies_on(options.grouping);
    for (size_t i = 0; i < values.count; i++)
        run->relies_on |= pf_grouping_relies_on(
            (struct pf_grouping){.by = options.grouping.by, .value = values.items[i]});
    run->into = pf_profile_open(&options, run->spill, run->out);
}

/* The word after --stats is its list if it spells one, and otherwise an input. A plain word that is
 * neither is an error either way, and more likely a misspelled statistic than a missing file. */
static bool is_for_stats(const char *word)
{
    return pf_are_statistics(word) || (!strpbrk(word, "./") && access(word, F_OK) != 0);
}

static void add_stats(const struct pf_option *option, const char *text)
{
    const char *list = text ? text : pf_take_word_if(is_for_stats);
    pf_add_to_list(option, list ? list : "all");
}

static const struct pf_option option_table[] = {
    {0, "by", "FIELDS", pf_add_to_list, &options.grouping.by,
     "the keys, such as rank,name or path or args.KEY (name)"},
    {0, "value", "FIELD", pf_add_string, &values,
     "the number to measure, in every record that has it; repeat it for several (dur)"},
    {0, "stats", "[LIST]", add_stats, &options.stats,
     "show all statistics, or those of LIST: count, total, self, sum, min, mean, max, stddev, "
     "median, percentiles such as p99, and all (count,total,self,min,mean,max)"},
    {0, "sort", "COLUMNS", pf_add_to_list, &options.sort,
     "the order: statistics from the largest, keys from the smallest unless they have a minus "
     "(total)"},
    {'r', "reverse", NULL, pf_set_flag, &options.reverse, "reverse the order"},
    {0, "top", "N", pf_set_count, &options.top, "keep only the first N rows"},
    {0},
};

int main(int argc, char **argv)
{
    static const struct pf_tool tool = {
        .name = "pf-reduce",
        .summary = "give statistics by name, or by any other key",
        .about = "Prints a row for each group of spans. Its total is the time that the group "
                 "covers on each thread, so recursion counts once; self leaves out the time in "
                 "callees; sum adds up the durations. Percentiles are within 1%.\n\n"
                 "What -b writes can be merged: pf-reduce over such parts prints what one run over "
                 "all the data would. It keeps their --by, --value and --stats, and may regroup by "
                 "fewer keys.\n\n"
                 "--to cr prints a timer report in the layout of pyLOM.",
        .example = "pf-parse run/ | pf-nest | pf-reduce --by rank,name --top 20",
        .options = option_table,
        .output = PF_SUMMARY,
        .forms = "cr",
        .spills = true,
        .copies_marks = true,
        .begin = begin,
    };
    return pf_main(&tool, argc, argv);
}
