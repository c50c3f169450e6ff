#include "cli/tool.h"
#include "expr/sort.h"

static const char *keys;
static bool reverse;
static struct pf_order order;

static void begin(struct pf_run *run)
{
    if (!keys)
        pf_misuse("say what to sort by, as in -k dur; see --help");
    pf_order_parse(&order, keys, reverse);
    run->into = pf_stream_sorter_open(&order, run->spill, run->out);
}

static void end(struct pf_run *run)
{
    (void)run;
    pf_order_release(&order);
}

static const struct pf_option option_table[] = {
    {'k', "key", "FIELDS", pf_add_to_list, &keys,
     "sort by these fields, from the smallest, or with a minus from the largest: rank,-dur"},
    {'r', "reverse", NULL, pf_set_flag, &reverse, "reverse the order of every field"},
    {0, "top", "N", pf_set_count, &order.top, "keep only the first N records, in memory for N"},
    {0},
};

int main(int argc, char **argv)
{
    static const struct pf_tool tool = {
        .name = "pf-sort",
        .summary = "order records by their fields",
        .about = "Numbers come before texts, which go by their bytes. Records that lack a field "
                 "come last in either direction, and ties keep their order.\n\n"
                 "Tracks are no longer in order afterwards, so pf-reduce then shows sum in place "
                 "of total.",
        .example = "pf-parse run/ | pf-nest | pf-sort -k dur -r --top 10",
        .options = option_table,
        .output = PF_FILTER,
        .spills = true,
        .begin = begin,
        .end = end,
    };
    return pf_main(&tool, argc, argv);
}
