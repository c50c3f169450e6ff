#include <unistd.h>

#include "cli/tool.h"
#include "expr/awk.h"
#include "io/file.h"
#include "io/source.h"

enum { PROGRAM_LIMIT = 100 * 1024 }; /* Linux takes 128 KiB in one argument */

static struct pf_awk_options options = {.command = "awk", .output = STDOUT_FILENO};
static pf_strings variables, program_files;
static struct pf_buffer program;
static struct pf_pending_file *output;
static struct pf_awk *awk;

static void read_program_file(const char *path)
{
    struct pf_source *source = pf_source_open_protected(path);
    pf_source_append(source, &program, PROGRAM_LIMIT);
    if (pf_source_problem(source))
        pf_fail("%s: %s", path, pf_source_problem(source));
    if (program.size >= PROGRAM_LIMIT)
        pf_misuse("--file takes a program of under 100 KiB, not '%s'", path);
    pf_append_byte(&program, '\n');
    pf_source_close(source);
}

static void begin(struct pf_run *run)
{
    for (size_t i = 0; i < program_files.count; i++)
        read_program_file(program_files.items[i]);
    free(program_files.items);
    options.program =
        program.size ? pf_buffer_string(&program) : pf_run_take_operand(run, "the program");
    options.variables = variables.items;
    options.variable_count = variables.count;
    awk = pf_awk_new(&options);
    if (run->output_path && strcmp(run->output_path, "-") != 0) {
        if (pf_slice_ends(pf_slice_of(run->output_path), ".zst"))
            pf_misuse("awk writes its output itself; to compress it, pipe it to zstd");
        output = pf_pending_open(run->output_path);
        options.output = output->fd;
    }
}

static void end(struct pf_run *run)
{
    run->status = pf_awk_finish(awk);
    if (output && run->status == PF_FINE)
        pf_pending_commit(output);
    pf_pending_abandon_all();
    free(variables.items);
    free(program.bytes);
}

static void take_record(struct pf_run *run, const struct pf_record *record)
{
    static bool has_started;
    if (!pf_awk_put(awk, record)) { /* like head, it need not read the rest */
        end(run);
        exit(run->status);
    }
    if (!has_started)
        run->relies_on = pf_awk_relies_on(awk);
    has_started = true;
}

static const struct pf_option option_table[] = {
    {'v', "assign", "NAME=VALUE", pf_add_string, &variables, "set a variable before BEGIN"},
    {'f', "file", "FILE", pf_add_string, &program_files,
     "read the program from FILE; may be repeated"},
    {0, "awk", "COMMAND", pf_set_string, &options.command, "the awk to run, such as mawk (awk)"},
    {0},
};

int main(int argc, char **argv)
{
    static const struct pf_tool tool = {
        .name = "pf-awk",
        .summary = "run awk over records, with their fields as variables",
        .operands = "PROGRAM [FILE]...",
        .about =
            "Runs the system's awk. Each record sets the variables that are named after its "
            "fields: name, dur, self, args.size, args[\"Input Dims\"] and so on. Times are "
            "microseconds, and a missing value is empty. $0 is the record as a line of TSV.\n\n"
            "If a stage before it fails, awk is stopped before its END. Otherwise the status "
            "is awk's.",
        .example = "pf-parse x.pfw | pf-nest | pf-awk 'depth == 1 { t[name] += self } "
                   "END { for (n in t) print t[n], n }'",
        .options = option_table,
        .output = PF_DOCUMENT,
        .begin = begin,
        .record = take_record,
        .end = end,
    };
    return pf_main(&tool, argc, argv);
}
