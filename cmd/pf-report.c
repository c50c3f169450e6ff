#include "cli/tool.h"
#include "report/run.h"

static struct pf_run_report_options options;
static struct pf_sink *sink;
static const char *form;

static void begin(struct pf_run *run)
{
    sink = pf_sink_open(run->output_path, false);
    options.is_text = form ? strcmp(form, "text") == 0 : sink->is_terminal;
    if (sink->is_terminal && !options.is_text)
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
    {0, "to", "html|text", pf_set_string, &form,
     "the page, or only its findings (html; text on a terminal)"},
    {0, "title", "TEXT", pf_set_string, &options.title, "the page's heading (the input's name)"},
    {0},
};

int main(int argc, char **argv)
{
    static const struct pf_tool tool = {
        .name = "pf-report",
        .summary = "write one web page about a run",
        .about = "The page needs no network and no other file, and stays under 5 MB. It opens with "
                 "findings in "
                 "plain sentences: whether the run is whole, where the time goes, which rank the "
                 "others wait for, how busy the GPUs are, and what "
                 "communication and I/O is exposed. Their evidence follows: a timeline, a flame "
                 "graph and a matrix that zoom, and tables that sort and filter.\n\n"
                 "Traces need pf-nest in front. Task dumps, timer logs and tables do not.",
        .example = "pf-parse run/ mosaic.csv | pf-nest | pf-report -o run.html\n"
                   "pf-parse run/ | pf-nest | pf-report --to text",
        .options = option_table,
        .output = PF_DOCUMENT,
        .spills = true,
        .begin = begin,
        .end = end,
    };
    return pf_main(&tool, argc, argv);
}
