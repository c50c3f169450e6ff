#include "cli/tool.h"

int main(int argc, char **argv)
{
    static const struct pf_tool tool = {
        .name = "pf-cat",
        .summary = "join and convert record streams",
        .about = "Copies records from each input to the output.",
        .example = "pf-cat a.pf b.pf --to tsv",
        .output = PF_FILTER,
    };
    return pf_main(&tool, argc, argv);
}
