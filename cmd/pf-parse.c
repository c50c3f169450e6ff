#include "base/units.h"
#include "cli/tool.h"
#include "import/formats.h"

static struct pf_import_options options = {.device = -1};
static const char *rank_from;

static void set_unit(const struct pf_option *option, const char *text)
{
    options.unit = pf_time_unit(pf_slice_of(text));
    if (!options.unit || options.unit > PF_SECOND)
        pf_reject(option, text, option->argument);
}

static void parse(struct pf_run *run)
{
    struct pf_inputs inputs = {0};
    size_t count;
    char **paths = pf_run_inputs(run, &count);
    for (size_t i = 0; i < count; i++)
        pf_inputs_add(&inputs, paths[i], &options);
    pf_inputs_rank(&inputs, rank_from);
    options.spill = run->spill;
    run->relies_on = 0; /* text output makes its own check */
    pf_import_all(&inputs, &options, &run->input);
    pf_inputs_release(&inputs);
}

static const struct pf_option option_table[] = {
    {0, "args", "KEYS", pf_set_string, &options.args, "the args to keep: KEY,KEY or none (all)"},
    {0, "rank-from", "REGEX", pf_set_string, &rank_from,
     "take each file's rank from what REGEX captures in its name"},
    {0, "unit", "ns|us|ms|s", set_unit, NULL,
     "the unit of a trace's times (what it states, else us)"},
    {0, "format", PF_FORMAT_NAMES, pf_set_string, &options.format,
     "the format of the input (told by its content)"},
    {0, "labels", "DIR", pf_set_string, &options.labels,
     "the folder of SWIFT's label files, or 2017 for that year's names (beside the dump)"},
    {0, "device", "N", pf_set_integer, &options.device,
     "read only this device of a MindData profile"},
    {0, "no-cache", NULL, pf_set_flag, &options.no_cache,
     "send every byte of a trace through yajl: slower, with the same result"},
    {0},
};

int main(int argc, char **argv)
{
    static const struct pf_tool tool = {
        .name = "pf-parse",
        .summary = "turn traces and other performance data into records",
        .operands = "[FILE|DIR]...",
        .about = "Reads Trace Event JSON (PerfFlowAspect, DFTracer, Kineto, Chrome and others), "
                 "CSV and TSV "
                 "tables, SWIFT task dumps, MindData profiles and timer reports: plain, zstd or "
                 "gzip. Files are "
                 "read one at a time, in the natural order of their names.\n\n"
                 "What cannot be read is skipped and told, and the status is then 3.",
        .example = "pf-parse run/ | pf-nest | pf-reduce",
        .options = option_table,
        .output = PF_FILTER,
        .spills = true,
        .read = parse,
    };
    return pf_main(&tool, argc, argv);
}
