#include "cli/tool.h"

#include <unistd.h>

#include "base/number.h"
#include "base/units.h"
#include "cli/input.h"
#include "cli/manual.h"
#include "cli/terminal.h"
#include "formats/text/jsonl.h"
#include "formats/text/tabular.h"
#include "io/file.h"
#include "io/workers.h"
#include "stream/writer.h"

#define COMMON_FORMS "table|tsv|csv|jsonl|records"

enum { MEMORY_PER_THREAD = 16 << 20 };

/* The tool's options and the common ones, with what the latter set. */
struct command_line {
    PF_LIST(struct pf_option) options;
    struct pf_buffer forms;
    bool wants_help, wants_version;
    const char *document, *threads;
};

static void set_records(const struct pf_option *option, const char *text)
{
    (void)text;
    *(const char **)option->target = "records";
}

static void list_options(struct command_line *line, struct pf_run *run)
{
    const struct pf_tool *tool = run->tool;
    bool has_forms = tool->output <= PF_SUMMARY;
    pf_append_format(&line->forms, COMMON_FORMS "%s%s", tool->forms ? "|" : "",
                     tool->forms ? tool->forms : "");
    const struct {
        bool applies;
        struct pf_option option;
    } common[] = {
        {has_forms,
         {0, "to", line->forms.bytes, pf_set_string, &run->form,
          tool->output == PF_FILTER ? "the form of the output (records; table on a terminal)"
                                    : "the form of the output (tsv; table on a terminal)"}},
        {has_forms, {'b', "binary", NULL, set_records, &run->form, "the same as --to records"}},
        {tool->output != PF_NO_OUTPUT,
         {'o', "output", "FILE", pf_set_string, &run->output_path,
          has_forms ? "write FILE, whole or not at all; a name that ends in .zst compresses it"
                    : "write FILE, whole or not at all"}},
        {tool->spills,
         {0, "mem", "SIZE", pf_set_size, &run->spill.memory,
          "memory to fill before spilling to disk (256M)"}},
        {tool->spills,
         {0, "tmp", "DIR", pf_set_string, &run->spill.folder,
          "where to spill ($TMPDIR, else /var/tmp)"}},
        {tool->output != PF_NO_OUTPUT,
         {'j', "threads", "N", pf_set_string, &line->threads,
          "work on N threads ($PF_THREADS, else the processors that it may use, at most 8)"}},
        {!tool->is_source,
         {0, "partial", NULL, pf_set_flag, &run->allows_partial,
          "go on though a shard is missing, doubled or unfinished"}},
        {true, {'h', "help", NULL, pf_set_flag, &line->wants_help, "print this help"}},
        {true, {0, "version", NULL, pf_set_flag, &line->wants_version, "print the version"}},
        {true,
         {0, "describe", "man|bash", pf_set_string, &line->document,
          "print the man page, or the completion script"}},
    };
    for (const struct pf_option *own = tool->options; own && own->name; own++)
        PF_PUSH(line->options) = *own;
    for (size_t i = 0; i < PF_COUNT(common); i++)
        if (common[i].applies)
            PF_PUSH(line->options) = common[i].option;
    PF_PUSH(line->options) = (struct pf_option){0};
}

static void describe(const struct command_line *line, const struct pf_tool *tool)
{
    struct pf_sink *sink = pf_sink_open(NULL, false);
    if (line->wants_help)
        pf_append_help(&sink->buffer, tool, line->options.items);
    else if (line->wants_version)
        pf_append_format(&sink->buffer, "%s " PF_VERSION "\n", tool->name);
    else if (strcmp(line->document, "man") == 0)
        pf_append_man_page(&sink->buffer, tool, line->options.items);
    else
        pf_append_completion(&sink->buffer, tool, line->options.items);
    pf_sink_close(sink);
}

/* Every thread holds a few batches, so a small --mem allows fewer threads. */
static void set_threads(const char *option, size_t memory)
{
    const char *text = option ? option : getenv("PF_THREADS");
    int64_t count = 0;
    if (text && (option || *text) &&
        (!pf_parse_integer(pf_slice_of(text), &count) || count < 1 || count > PF_THREAD_LIMIT))
        pf_misuse("%s takes a number from 1 to %d, not '%s'", option ? "-j" : "PF_THREADS",
                  PF_THREAD_LIMIT, text);
    pf_set_threads((size_t)count);
    pf_set_threads(PF_MAX(PF_MIN(pf_threads(), memory / MEMORY_PER_THREAD), 1));
}

/* False if the tool was only asked about itself. */
static bool read_command_line(struct pf_run *run, int argc, char **argv)
{
    struct command_line line = {0};
    list_options(&line, run);
    int first = pf_parse_options(line.options.items, argc, argv);
    run->operands = argv + first;
    run->operand_count = (size_t)(argc - first);
    bool only_describes = line.wants_help || line.wants_version || line.document;
    if (only_describes)
        describe(&line, run->tool);
    else
        set_threads(line.threads, run->spill.memory);
    free(line.options.items);
    free(line.forms.bytes);
    return !only_describes;
}

static void open_output(struct pf_run *run)
{
    run->sink = pf_sink_open(run->output_path, run->compress);
    if (!run->form && run->sink->is_terminal)
        run->form = "table";
    if (!run->form)
        run->form = run->tool->output == PF_FILTER ? "records" : "tsv";
    if (run->sink->is_terminal && run->tool->output == PF_FILTER)
        pf_terminal_end_progress();

    if (pf_run_form_is(run, "records") && run->sink->is_terminal)
        pf_misuse("records are binary, and not for a terminal; pipe them on, or add -o FILE");
    if (pf_run_form_is(run, "records"))
        run->out = pf_writer_open(run->sink, run->standalone);
    else if (pf_run_form_is(run, "jsonl"))
        run->out = pf_jsonl_open(run->sink);
    else if (pf_run_form_is(run, "table"))
        run->out = pf_tabular_open(run->sink, PF_TABULAR_ALIGNED);
    else if (pf_run_form_is(run, "tsv"))
        run->out = pf_tabular_open(run->sink, PF_TABULAR_TSV);
    else if (pf_run_form_is(run, "csv"))
        run->out = pf_tabular_open(run->sink, PF_TABULAR_CSV);
}

char **pf_run_inputs(struct pf_run *run, size_t *count)
{
    static char dash[] = "-", *standard_input[] = {dash};
    *count = PF_MAX(run->operand_count, 1);
    if (!run->operand_count && isatty(STDIN_FILENO))
        pf_misuse("no input: name a file or pipe one in; see --help");
    char **paths = run->operand_count ? run->operands : standard_input;
    for (size_t i = 0; i < *count; i++)
        pf_protect_input(paths[i]);
    return paths;
}

const char *pf_run_take_operand(struct pf_run *run, const char *what)
{
    if (!run->operand_count)
        pf_misuse("%s is missing; see --help", what);
    run->operand_count--;
    return *run->operands++;
}

static void read_inputs(struct pf_run *run)
{
    size_t count;
    char **paths = pf_run_inputs(run, &count);
    pf_run_read_all(run, paths, count);
}

static int finish(struct pf_run *run)
{
    bool passes_marks = pf_run_form_is(run, "records");
    if (passes_marks)
        pf_shard_set_put_ends(&run->shards, run->out);
    if (run->out)
        pf_close(run->out);
    if (run->sink)
        pf_sink_close(run->sink);
    pf_terminal_end_progress();
    if (run->damaged_files && !passes_marks)
        pf_note("the result lacks what could not be read in %zu file%s, first %s",
                run->damaged_files, pf_plural((int64_t)run->damaged_files), run->first_damaged);
    free(run->first_damaged);
    free(run->shards.items);
    return run->status == PF_FINE && run->damaged_files ? PF_DAMAGED : run->status;
}

int pf_main(const struct pf_tool *tool, int argc, char **argv)
{
    const char *folder = getenv("TMPDIR");
    struct pf_run run = {
        .tool = tool,
        .spill = {256 * PF_MEBIBYTE, folder && *folder ? folder : "/var/tmp"},
        .relies_on = PF_LATE_ALL,
    };
    pf_reuse_freed_memory();
    pf_terminal_start(tool->name);
    if (!read_command_line(&run, argc, argv))
        return PF_FINE;
    if (run.output_path)
        pf_declare_output(run.output_path);
    if (tool->prepare)
        tool->prepare(&run);
    if (tool->output <= PF_SUMMARY)
        open_output(&run);
    if (tool->begin)
        tool->begin(&run);
    pf_connect_input(&run);
    pf_terminal_count_repeated_notes();
    (tool->read ? tool->read : read_inputs)(&run);
    pf_terminal_tell_every_note();
    if (tool->output != PF_FILTER)
        pf_terminal_end_progress();
    if (run.into)
        pf_close(run.into);
    if (tool->end)
        tool->end(&run);
    return finish(&run);
}
