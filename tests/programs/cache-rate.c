/* Usage: cache-rate TRACE
 * Prints the share of events that the layout cache matched, and how many bytes yajl still read. */
#include <stdio.h>

#include "inputs/formats.h"

static void drop(struct pf_consumer *self, const struct pf_record *record)
{
    (void)self;
    (void)record;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return PF_MISUSED;
    struct pf_cache_tally tally = {0};
    struct pf_import import = {
        .options = &(struct pf_import_options){.spill.folder = ".", .cache_tally = &tally},
        .input = &(struct pf_input){.path = argv[1]},
        .source = pf_source_open(argv[1]),
        .out = &(struct pf_consumer){.put = drop}};
    import.facts = pf_import_first_facts(&import);
    pf_trace_format.read(&import);
    printf("%.4f %llu\n", (double)tally.hits / (double)(tally.hits + tally.misses),
           (unsigned long long)tally.bytes_through_yajl);
    pf_source_close(import.source);
    return pf_file_is_damaged(&import.facts) ? PF_DAMAGED : PF_FINE;
}
