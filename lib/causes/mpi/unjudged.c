#include "causes/mpi/unjudged.h"

#include "base/text.h"

enum { NAMES_SHOWN = 3 };

bool pf_mpi_hides_waits(struct pf_slice name)
{
    static const char *const starts[] = {
        "MPI_Iall",         "MPI_Ibarrier", "MPI_Ibcast",     "MPI_Igather",
        "MPI_Ireduce",      "MPI_Iscatter", "MPI_Iscan",      "MPI_Iexscan",
        "MPI_Ineighbor",    "MPI_Neighbor", "MPI_Scan",       "MPI_Exscan",
        "MPI_Probe",        "MPI_Mprobe",   "MPI_Win_fence",  "MPI_Win_start",
        "MPI_Win_complete", "MPI_Win_wait", "MPI_Win_lock",   "MPI_Win_unlock",
        "MPI_Win_flush",    "MPI_Comm_dup", "MPI_Comm_split", "MPI_Comm_create",
        "MPI_Cart_create"};
    if (pf_starts_in_any_case(name, "!$omp") || pf_starts_in_any_case(name, "OpenMP"))
        return pf_slice_find(name, "barrier");
    if (!pf_starts_in_any_case(name, "MPI_"))
        return false;
    for (size_t i = 0; i < PF_COUNT(starts); i++)
        if (pf_starts_in_any_case(name, starts[i]))
            return true;
    return false;
}

void pf_mpi_count_unjudged(struct pf_mpi_unjudged *unjudged, struct pf_slice name)
{
    struct pf_buffer *names = &unjudged->names;
    unjudged->calls++;
    if (unjudged->name_count == NAMES_SHOWN ||
        (names->size && memmem(names->bytes, names->size, name.bytes, name.size)))
        return;
    if (unjudged->name_count++)
        pf_append_string(names, ", ");
    pf_append(names, name);
}

void pf_mpi_finish_unjudged(struct pf_mpi_unjudged *unjudged)
{
    if (unjudged->calls)
        pf_note("%lld call%s may hold waiting that is not measured: %s%s",
                (long long)unjudged->calls, pf_plural(unjudged->calls),
                unjudged->name_count == NAMES_SHOWN ? "among them " : "",
                pf_buffer_string(&unjudged->names));
    free(unjudged->names.bytes);
}
