#include "cli/tool.h"
#include "expr/project.h"
#include "formats/chrome/writer.h"

static const char *field_names;
static struct pf_fields fields;
static bool compress, standalone;

static void prepare(struct pf_run *run)
{
    run->compress = compress;
    run->standalone = standalone;
}

static void begin(struct pf_run *run)
{
    if (standalone && !pf_run_form_is(run, "records"))
        pf_misuse("--standalone is for records, and not for --to %s", run->form);
    if (pf_run_form_is(run, "chrome")) {
        if (field_names)
            pf_misuse("--to chrome needs whole events; pick args with pf-parse --args");
        run->out = pf_chrome_open(run->sink, run->spill);
        run->relies_on = PF_LATE_UNIT;
    } else if (field_names) {
        fields = pf_fields_parse(field_names);
        run->into = pf_projection_open(&fields, run->out);
        run->relies_on = pf_fields_rely_on(&fields);
    } else if (pf_run_form_is(run, "records") && !standalone) {
        run->relies_on = 0; /* each file's mark stays with its events, to correct them later */
    }
}

static void end(struct pf_run *run)
{
    (void)run;
    pf_fields_release(&fields);
}

static const struct pf_option option_table[] = {
    {'f', "fields", "FIELDS", pf_add_to_list, &field_names,
     "keep only these fields, in this order: name,dur,args.size"},
    {'z', "compress", NULL, pf_set_flag, &compress, "compress the output with zstd"},
    {0, "standalone", NULL, pf_set_flag, &standalone,
     "make each line whole in itself, for tail, split, shuf and parallel --pipe"},
    {0},
};

int main(int argc, char **argv)
{
    static const struct pf_tool tool = {
        .name = "pf-cat",
        .summary = "join record streams, pick fields, convert and compress",
        .about = "Copies the records of each input to the output.\n\n"
                 "--to chrome writes Trace Event JSON for Perfetto and chrome://tracing, in which "
                 "each file and rank has pids of its own. --fields turns events into plain rows, "
                 "so it comes after pf-nest.",
        .example = "pf-parse x.pfw | pf-nest | pf-cat --fields name,ts,dur --to csv",
        .options = option_table,
        .output = PF_FILTER,
        .forms = "chrome",
        .spills = true,
        .prepare = prepare,
        .begin = begin,
        .end = end,
    };
    return pf_main(&tool, argc, argv);
}
