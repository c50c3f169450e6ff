#include "base/units.h"
#include "cli/tool.h"
#include "inputs/archives.h"
#include "inputs/ranks.h"
#include "inputs/reading.h"
#include "inputs/share.h"
#include "inputs/survey.h"
#include "io/file.h"

static struct pf_import_options options = {.device = -1};
static const char *rank_from, *files_from;
static struct pf_shard shard;
static struct pf_inputs inputs;
static struct pf_remarks remarks;

static void set_unit(const struct pf_option *option, const char *text)
{
    options.unit = pf_time_unit(pf_slice_of(text));
    if (!options.unit || options.unit > PF_SECOND)
        pf_reject(option, text, option->argument);
}

static void set_shard(const struct pf_option *option, const char *text)
{
    if (strcmp(text, "auto") != 0 && !pf_parse_shard(text, &shard))
        pf_reject(option, text, "auto, or I/N with I from 0 to N-1");
    if (strcmp(text, "auto") == 0 && !pf_shard_from_launcher(&shard))
        pf_misuse("--shard auto finds no task number; start pf-parse with srun, mpirun or flux "
                  "run, or pass --shard I/N");
}

static void list_inputs(struct pf_run *run)
{
    size_t count = run->operand_count;
    char **paths = files_from ? run->operands : pf_run_inputs(run, &count);
    for (size_t i = 0; i < count; i++)
        pf_inputs_add(&inputs, paths[i], &options);
    if (files_from)
        pf_inputs_add_listed(&inputs, files_from, &options);
    pf_inputs_settle(&inputs);
    pf_survey_inputs(&inputs, &options);
    pf_rank_inputs(&inputs, rank_from);
    for (size_t i = 0; i < inputs.count; i++) /* those of other shards too */
        if (inputs.items[i].survey.holds)
            pf_protect_input(inputs.items[i].input.path);
    pf_divide_archives(&inputs);
    if (shard.count)
        pf_take_share(&inputs, &shard);
}

static void parse(struct pf_run *run)
{
    options.spill = run->spill;
    run->relies_on = 0; /* text output makes its own check */
    if (shard.count)
        pf_put_shard_mark(run->out, PF_MARK_SHARD_START, shard);
    remarks = pf_import_all(&inputs, &options, &run->input);
    if (shard.count)
        pf_put_shard_mark(run->out, PF_MARK_SHARD_END, shard);
}

static void finish(struct pf_run *run)
{
    (void)run;
    pf_tell_remarks(&remarks);
    pf_inputs_release(&inputs);
}

static const struct pf_option option_table[] = {
    {0, "args", "KEYS", pf_set_string, &options.args, "the args to keep: KEY,KEY or none (all)"},
    {0, "raw", NULL, pf_set_flag, &options.raw,
     "give every event as it was written: no ranges, device, class or bytes, and names unchanged"},
    {0, "files-from", "LIST", pf_set_string, &files_from,
     "also read the files that LIST names, one a line; - is standard input"},
    {0, "shard", "I/N", set_shard, NULL,
     "read only share I, from 0, of N equal shares of the files; auto takes I and N from Slurm, "
     "Open MPI, MPICH or Flux"},
    {0, "rank-from", "REGEX", pf_set_string, &rank_from,
     "take each file's rank from what REGEX captures in its name"},
    {0, "unit", "ns|us|ms|s", set_unit, NULL,
     "the unit of a trace's times (what it states, else us)"},
    {0, "format", PF_FORMAT_NAMES, pf_set_string, &options.format,
     "the format of the input (told by its content)"},
    {0, "reports", "add|last", pf_set_string, &options.reports,
     "whether a log's timer reports add up, or are running totals (fail if that is in doubt)"},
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
        .about =
            "Reads Trace Event JSON (PerfFlowAspect, DFTracer, Kineto, Chrome and others), OTF2 "
            "archives, "
            "the SQLite databases of Nsight Systems and rocprofv3, CSV and "
            "TSV tables, SWIFT task dumps, MindData profiles and timer reports: plain, zstd or "
            "gzip. Files are read one at a time, in the natural order of their names.\n\n"
            "A file's rank is what --rank-from captures, else what the file states, else the "
            "number in a name like rank-3, r3 or trace-3-of-8, if no two share one, else its place "
            "among "
            "the traces. A folder that holds traces or task dumps yields only those.\n\n"
            "What cannot be read is skipped and told, and the status is then 3.",
        .example = "pf-parse run/ | pf-nest | pf-reduce",
        .options = option_table,
        .output = PF_FILTER,
        .spills = true,
        .is_source = true,
        .begin = list_inputs,
        .read = parse,
        .end = finish,
    };
    return pf_main(&tool, argc, argv);
}
