#include "cli/tool.h"
#include "query/pick.h"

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
    /* A line that stands alone may part from the mark that corrects it. */
    if (!run->standalone)
        run->relies_on = 0;
    if (field_names) {
        fields = pf_fields_parse(field_names);
        run->relies_on = pf_fields_rely_on(&fields);
        run->into = pf_picker_open(&fields, run->out);
    }
}

static void end(struct pf_run *run)
{
    (void)run;
    pf_fields_release(&fields);
}

static const struct pf_option option_table[] = {
    {'f', "fields", "FIELDS", pf_set_string, &field_names,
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
        .about = "Copies the records of each input to the output.",
        .example = "pf-parse x.pfw | pf-nest | pf-cat --fields name,ts,dur --to csv",
        .options = option_table,
        .output = PF_FILTER,
        .prepare = prepare,
        .begin = begin,
        .end = end,
    };
    return pf_main(&tool, argc, argv);
}
