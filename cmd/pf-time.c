#include "cli/tool.h"
#include "cli/wrapper.h"
#include "formats/chrome/steplog.h"
#include "io/process.h"

static const char *log_path;
static size_t words_after_dashes; /* 0 if there is no -- */

static void time_step(struct pf_run *run)
{
    const char *name = pf_run_take_operand(run, "the step's name");
    if (words_after_dashes && words_after_dashes != run->operand_count)
        pf_misuse("one word, the step's name, goes before the --: pf-time NAME -- COMMAND...");
    if (!run->operand_count)
        pf_misuse("the command is missing: pf-time NAME -- COMMAND...");
    if (!log_path)
        log_path = getenv(PF_TRACE_VARIABLE);
    if (!log_path || !*log_path)
        pf_misuse("no trace file: add --log FILE, or set " PF_TRACE_VARIABLE);

    struct pf_logged_step *step = pf_steplog_begin(log_path, name);
    int status = pf_run_wrapped(run->operands);
    run->status = pf_exit_code(status);
    if (!pf_steplog_end(step, run->status) && run->status == PF_FINE)
        run->status = PF_FAILED;
    pf_repeat_signal(status);
}

static const struct pf_option option_table[] = {
    {0, "log", "FILE", pf_set_string, &log_path,
     "the trace file to append to ($" PF_TRACE_VARIABLE ")"},
    {0},
};

int main(int argc, char **argv)
{
    static const struct pf_tool tool = {
        .name = "pf-time",
        .summary = "time a step of a job script",
        .operands = "NAME -- COMMAND...",
        .about =
            "Runs the command, and appends a span called NAME to a trace file that pf-parse "
            "reads. Signals go on to the command, and pf-time ends as the command did.\n\n"
            "A step within a step is its child, and needs no --log. Steps that run at the same "
            "time may share the file, and show as threads.",
        .example = "pf-time --log job.pfw solve -- srun ./solver input.nml",
        .options = option_table,
        .output = PF_NO_OUTPUT,
        .is_source = true,
        .read = time_step,
    };
    for (int i = argc - 1; i > 0; i--)
        if (strcmp(argv[i], "--") == 0)
            words_after_dashes = (size_t)(argc - 1 - i);
    return pf_main(&tool, argc, argv);
}
