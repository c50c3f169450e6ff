#include "cli/tool.h"
#include "report/run.h"

static struct pf_run_report_options options;
static struct pf_sink *sink;

static void begin(struct pf_run *run)
{
    sink = pf_sink_open(run->output_path, false);
    if (sink->is_terminal)
        pf_misuse("the page is not for a terminal; add -o FILE.html");
    options.spill = run->spill;
    options.status = &run->status;
    run->into = pf_run_report_open(&options, &sink->buffer);
}

static void end(struct pf_run *run)
{
    (void)run;
    pf_sink_close(sink);
}

static const struct pf_option option_table[] = {
    {0, "title", "TEXT", pf_set_string, &options.title, "the page's heading (the input's name)"},
    {0},
};

int main(int argc, char **argv)
{
    static const struct pf_tool tool = {
        .name = "pf-report",
        .summary = "write one web page about a run",
        .about = "The page needs no network and no other file, and stays under 5 MB. It has the "
                 "health of the files, a profile that sorts and filters, a flame graph that zooms "
                 "and searches, the timeline, imbalance over ranks, idle time, and a heat map if "
                 "the input holds a matrix. For SWIFT's task dumps it has each step's and rank's "
                 "timeline with its table of tasks.\n\n"
                 "Traces need pf-nest in front. Task dumps, timer logs and tables do not.",
        .example = "pf-parse run/ mosaic.csv | pf-nest | pf-report -o run.html",
        .options = option_table,
        .output = PF_DOCUMENT,
        .spills = true,
        .begin = begin,
        .end = end,
    };
    return pf_main(&tool, argc, argv);
}
