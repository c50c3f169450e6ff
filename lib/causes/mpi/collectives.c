#include "causes/mpi/run.h"
#include "table/payload.h"

void pf_mpi_find_wait(struct pf_mpi_run *run, struct pf_mpi_call waiting, uint64_t cause,
                      size_t awaited_thread)
{
    const struct pf_mpi_thread *awaited = &run->threads.items[awaited_thread];
    struct pf_finding finding = {0};
    if (cause) {
        pf_finding_set(&finding, PF_FOUND_WAIT, waiting.end - waiting.start);
        pf_finding_set_term(&finding, PF_FOUND_CAUSE, cause);
        pf_finding_set(&finding, PF_FOUND_WAITS_FOR, awaited->rank);
    }
    pf_finding_set(&finding, PF_FOUND_WAITED_UNTIL, waiting.end);
    pf_finding_set(&finding, PF_FOUND_AWAITED_RANK, awaited->rank);
    pf_finding_set(&finding, PF_FOUND_AWAITED_THREAD, awaited->key);
    pf_findings_add(&run->linkage->findings, waiting.place, &finding);
}

bool pf_mpi_next_collective(struct pf_mpi_run *run, bool *starts_communicator)
{
    const struct pf_table_row *row = pf_table_next(run->parts);
    *starts_communicator = !row || !row->shared;
    for (run->collective.count = 0; row; row = pf_table_next_in_group(run->parts, PF_KEY_MIDDLE)) {
        struct pf_mpi_part part = PF_PAYLOAD_AS(struct pf_mpi_part, row->payload);
        part.call = pf_mpi_aligned(run, part.thread, part.call);
        PF_PUSH(run->collective) = part;
    }
    return run->collective.count;
}

bool pf_mpi_parts_agree(const struct pf_mpi_run *run)
{
    for (size_t i = 1; i < run->collective.count; i++)
        if (run->collective.items[i].pattern != run->collective.items[0].pattern)
            return false;
    return true;
}

enum awaited { THE_ROOT, THE_FIRST, THE_LAST };

/* NULL if there is none. The first is never the root. */
static const struct pf_mpi_part *find_part(const struct pf_mpi_run *run, enum awaited which)
{
    const struct pf_mpi_part *parts = run->collective.items, *found = NULL;
    for (const struct pf_mpi_part *part = parts; part < parts + run->collective.count; part++) {
        if (which == THE_ROOT ? part->is_root
            : which == THE_FIRST
                ? !part->is_root && (!found || part->call.start < found->call.start)
                : !found || part->call.start > found->call.start)
            found = part;
    }
    return found;
}

static bool waits(const struct pf_mpi_part *part)
{
    if (part->pattern == PF_MPI_ONE_TO_N)
        return part->receives;
    if (part->pattern == PF_MPI_N_TO_ONE)
        return part->is_root;
    return part->pattern == PF_MPI_START_OR_END || pf_mpi_waits_for_all(part);
}

static void find_waits(struct pf_mpi_run *run, enum awaited which, uint64_t cause)
{
    const struct pf_mpi_part *awaited = find_part(run, which);
    for (size_t i = 0; awaited && i < run->collective.count; i++) {
        const struct pf_mpi_part *part = &run->collective.items[i];
        struct pf_mpi_call waiting = part->call;
        if (waits(part) && pf_mpi_cut_to_wait(&waiting, awaited->call.start))
            pf_mpi_find_wait(run, waiting, cause, awaited->thread);
    }
}

void pf_mpi_link_collectives(struct pf_mpi_run *run)
{
    struct pf_glossary *glossary = &run->linkage->findings.glossary;
    uint64_t causes[PF_MPI_START_OR_END + 1] = {
        [PF_MPI_BARRIER] = pf_glossary_text(glossary, "wait_barrier"),
        [PF_MPI_N_TO_N] = pf_glossary_text(glossary, "wait_nxn"),
        [PF_MPI_ONE_TO_N] = pf_glossary_text(glossary, "late_broadcast"),
        [PF_MPI_N_TO_ONE] = pf_glossary_text(glossary, "early_reduce")};
    int64_t all = 0, partial = 0, mixed = 0;
    pf_table_rewind(run->parts, PF_TABLE_READ_ONCE);
    for (bool is_new; pf_mpi_next_collective(run, &is_new);) {
        const struct pf_mpi_part *first = run->collective.items;
        all += first->pattern != PF_MPI_START_OR_END;
        partial += run->collective.count < first->group_size;
        if (!pf_mpi_parts_agree(run)) {
            mixed++;
        } else if (first->pattern == PF_MPI_N_TO_ONE) {
            /* The root can work once the first has come, but cannot end before the last has. */
            find_waits(run, THE_FIRST, causes[first->pattern]);
            find_waits(run, THE_LAST, 0);
        } else {
            find_waits(run, first->pattern == PF_MPI_ONE_TO_N ? THE_ROOT : THE_LAST,
                       causes[first->pattern]);
        }
    }
    if (partial)
        pf_note("%lld of %lld collectives lack some of their ranks in the input; a wait for those "
                "is not seen",
                (long long)partial, (long long)all);
    if (mixed)
        pf_note(
            "%lld of %lld collectives give no wait, as their ranks are in different operations; "
            "the trace lacks some calls",
            (long long)mixed, (long long)all);
}
