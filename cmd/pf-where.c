#include "cli/tool.h"
#include "expr/where.h"

static pf_strings settings;

static void begin(struct pf_run *run)
{
    bool only_sets = settings.count &&
                     !(run->operand_count &&
                       pf_looks_like_condition(*run->operands, settings.items, settings.count));
    struct pf_where_options options = {
        .condition = only_sets ? NULL : pf_run_take_operand(run, "the expression"),
        .settings = settings.items,
        .setting_count = settings.count,
        .keeps_pairs = pf_run_form_is(run, "records"),
    };
    run->into = pf_where_open(&options, run->out, &run->relies_on);
    free(settings.items);
}

static const struct pf_option option_table[] = {
    {'s', "set", "NAME=EXPR", pf_add_string, &settings,
     "give each record this field first; may be repeated, and makes EXPR optional"},
    {0},
};

int main(int argc, char **argv)
{
    static const struct pf_tool tool = {
        .name = "pf-where",
        .summary = "keep the records for which an expression holds",
        .operands = "EXPR [FILE]...",
        .about =
            "EXPR has awk's operators: ?: || && ! ~ !~ == != < <= > >= + - * / % ^, and values "
            "side by side are joined. Its values are fields (name, dur, args.size, args[\"Input "
            "Dims\"]), \"strings\", /regular expressions/ and numbers. A time takes a unit, as in "
            "5ms; a bare number beside a time is microseconds. A comparison with a missing value "
            "is false.\n\n"
            "The functions are has, int, abs, sqrt, exp, log, log2, log10, length, index, substr, "
            "tolower, toupper, and sub and gsub, which return the new text.\n\n"
            "After pf-nest, a span keeps the self, depth and path that it has in the whole trace. "
            "Before pf-nest, the spans that are dropped count as their parents' own time.",
        .example = "pf-parse run/ | pf-nest | pf-where 'dur > 5ms && name ~ /^MPI_/' | pf-reduce",
        .options = option_table,
        .output = PF_FILTER,
        .begin = begin,
    };
    return pf_main(&tool, argc, argv);
}
