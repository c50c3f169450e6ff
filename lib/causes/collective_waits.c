#include "causes/collective_waits.h"

#include "base/units.h"

int64_t pf_bus_bytes(enum pf_collective collective, int64_t bytes, int64_t group_size)
{
    if (bytes <= 0 || collective == PF_BARRIER || (collective && group_size < 1))
        return 0;
    if (!collective)
        return bytes;
    pf_int passes = collective == PF_ALLREDUCE ? 2 : 1;
    return (int64_t)PF_MIN(passes * bytes * (group_size - 1) / group_size, INT64_MAX);
}

void pf_find_bandwidth(struct pf_finding *finding, int64_t bus_bytes, int64_t transfer)
{
    if (bus_bytes && transfer > 0)
        pf_finding_set(finding, PF_FOUND_BUS_BANDWIDTH,
                       (int64_t)PF_MIN((pf_int)bus_bytes * PF_SECOND / transfer, INT64_MAX));
}

static void find_waits(const struct pf_matched_call *call, uint64_t cause,
                       struct pf_findings *findings)
{
    const struct pf_participant *last = pf_shortest_of(call);
    for (size_t i = 0; i < call->count; i++) {
        const struct pf_participant *each = &call->participants[i];
        struct pf_finding finding = {0};
        pf_finding_set(&finding, PF_FOUND_WAIT, each->dur - last->dur);
        if (each->dur > last->dur) {
            pf_finding_set_term(&finding, PF_FOUND_CAUSE, cause);
            pf_finding_set(&finding, PF_FOUND_WAITS_FOR, last->rank);
        }
        pf_find_bandwidth(&finding, each->tag.bus_bytes, last->dur);
        pf_findings_add(findings, each->tag.place, &finding);
    }
}

static bool is_barrier(const struct pf_call_series *series)
{
    return series->collective == PF_BARRIER ||
           (series->name.size >= strlen("MPI_Barrier") &&
            strncasecmp(series->name.bytes, "MPI_Barrier", strlen("MPI_Barrier")) == 0);
}

void pf_find_collective_waits(struct pf_call_matcher *matcher,
                              const struct pf_match_coverage *coverage,
                              struct pf_findings *findings)
{
    bool has_told = false;
    int64_t most_ranks = 0;
    for (const struct pf_call_series *series; (series = pf_call_matcher_next_series(matcher));) {
        bool is_uneven = series->fewest.calls != series->most.calls;
        if (series->thinned_by && !has_told)
            pf_note("%s may have dropped some calls of %.*s, so the rest get no wait; put pf-link "
                    "in front of it",
                    series->thinned_by, PF_SHOW(series->name));
        else if (is_uneven && !has_told)
            pf_note_uneven_series(series);
        has_told |= series->thinned_by || is_uneven;
        uint64_t cause =
            pf_glossary_text(&findings->glossary, is_barrier(series) ? "wait_barrier" : "wait_nxn");
        for (const struct pf_matched_call *call; (call = pf_call_matcher_next_call(matcher));) {
            most_ranks = PF_MAX(most_ranks, (int64_t)call->count);
            if (!series->thinned_by)
                find_waits(call, cause, findings);
        }
    }
    if (most_ranks)
        pf_note_left_out(coverage, false);
    else if (coverage->left_out)
        pf_note("no collective is here on two ranks, so none gets a wait%s",
                findings->fields >> PF_FOUND_BUS_BANDWIDTH & 1
                    ? ", and bus_bandwidth counts waiting as transfer"
                    : "");
    if (most_ranks && coverage->files < coverage->world_size)
        pf_note_missing_ranks(coverage->files, coverage->world_size);
}
