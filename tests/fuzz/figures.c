/* The figures in a saved profile: merged twice, read in every way, and saved again. */
#include "fuzz.h"
#include "profile/stats.h"

struct trial {
    struct pf_slice digits;
    struct pf_stats figures;
    struct pf_arena arena;
};

static void merge_twice(void *context)
{
    struct trial *trial = context;
    for (int i = 0; i < 2; i++)
        pf_stats_merge_saved(&trial->figures, trial->digits, true, &trial->arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct trial trial = {.digits = fuzz_slice(data, size), .figures = PF_NO_FIGURES};
    if (fuzz_survives(merge_twice, &trial)) {
        struct pf_buffer text = {0};
        for (enum pf_statistic statistic = 0; statistic <= PF_STAT_PERCENTILE; statistic++)
            pf_append_value(&text, pf_stats_get(&trial.figures, statistic));
        pf_append_figures(&text, &trial.figures);
        free(text.bytes);
    }
    pf_arena_release(&trial.arena);
    return 0;
}
