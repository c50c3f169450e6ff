#include "cli/tool.h"
#include "ranks/info.h"

static bool only_problems, has_files, has_unnested;

static void begin(struct pf_run *run)
{
    run->relies_on = PF_LATE_CLOCK | PF_LATE_UNIT;
    run->into = pf_info_open(only_problems ? PF_INFO_PROBLEMS_ONLY : PF_INFO_BY_RANK, run->out);
}

static void look_at_mark(struct pf_run *run, const struct pf_record *mark)
{
    (void)run;
    struct pf_file_facts facts;
    if (pf_read_file_mark(mark, &facts)) {
        has_files = true;
        has_unnested |= !facts.is_nested && facts.holds == PF_HOLDS_CALLS;
    }
}

static void end(struct pf_run *run)
{
    (void)run;
    if (!has_files)
        pf_fail("the input tells of no whole file; give it all that pf-parse wrote");
    if (has_unnested && !only_problems)
        pf_note("for tracks, open spans and overlaps, put pf-nest in front");
}

static const struct pf_option options[] = {
    {'p', "problems", NULL, pf_set_flag, &only_problems,
     "only the rows with a problem, the gravest first"},
    {0},
};

int main(int argc, char **argv)
{
    static const struct pf_tool tool = {
        .name = "pf-info",
        .summary = "tell whether a run is whole",
        .about =
            "Prints a row for each file that pf-parse read: its rank, format, records, time range "
            "and damage, and after pf-nest its tracks, open spans and overlaps. It points out "
            "ranks that are missing, and files that are cut short, end early or are on another "
            "clock.\n\nSaved summaries, such as those of pf-reduce -b, tell of their files too.",
        .example = "pf-parse run/ | pf-nest | pf-info --problems",
        .options = options,
        .output = PF_SUMMARY,
        .copies_marks = true,
        .begin = begin,
        .mark = look_at_mark,
        .end = end,
    };
    return pf_main(&tool, argc, argv);
}
