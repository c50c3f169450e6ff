/* Times some work on every rank, merges the timers of all ranks, and prints them on rank 0.
 *
 *     mpicc mpi-timers.c $(pkg-config --cflags --libs pf-timer) -o mpi-timers
 *     mpirun -n 4 ./mpi-timers
 */
#include <mpi.h>
#include <pf/timer.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *checked(void *memory)
{
    if (!memory) {
        perror("mpi-timers");
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
        abort();
    }
    return memory;
}

/* One element of the reduction is a whole table, padded with zeroed rows. Of two tables it keeps
 * the names that sort first, as many as fit, which is commutative and associative. */
static void merge_tables(void *from, void *into, int *tables, MPI_Datatype *type)
{
    int size;
    MPI_Type_size(*type, &size);
    size_t bytes = (size_t)size, rows = bytes / sizeof(struct pf_timer_stats);
    struct pf_timer_stats *both = checked(malloc(2 * bytes));
    for (size_t offset = 0; offset < (size_t)*tables * bytes; offset += bytes) {
        memcpy(both, (char *)from + offset, bytes);
        memcpy(both + rows, (char *)into + offset, bytes);
        size_t count = pf_timer_merge(both, 2 * rows);
        memset(both + count, 0, (2 * rows - count) * sizeof *both);
        memcpy((char *)into + offset, both, bytes);
    }
    free(both);
}

/* The first `rows` names of all ranks. */
static struct pf_timer_stats *reduce(const struct pf_timer_stats *own, size_t count, size_t rows,
                                     MPI_Comm comm)
{
    struct pf_timer_stats *table = checked(calloc(rows, sizeof *table));
    memcpy(table, own, (count < rows ? count : rows) * sizeof *table);
    MPI_Datatype type;
    MPI_Op merge;
    MPI_Type_contiguous((int)(rows * sizeof *table), MPI_BYTE, &type);
    MPI_Type_commit(&type);
    MPI_Op_create(merge_tables, 1 /* commutative */, &merge);
    MPI_Allreduce(MPI_IN_PLACE, table, 1, type, merge, comm);
    MPI_Op_free(&merge);
    MPI_Type_free(&type);
    return table;
}

/* Every rank calls this. Ranks may have different timers. */
static void report_all_ranks(FILE *out, MPI_Comm comm)
{
    size_t count, rows = 4;
    struct pf_timer_stats *own = checked(pf_timer_snapshot(&count)), *all = NULL;
    do { /* a table that comes back full may have lost names */
        free(all);
        rows *= 2;
        all = reduce(own, count, rows, comm);
    } while (all[rows - 1].count);

    int rank, ranks;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &ranks);
    if (rank == 0 && pf_timer_print(out, all, rows, ranks) != 0)
        perror("mpi-timers");
    free(all);
    free(own);
}

static void compute(int rank)
{
    PF_TIMER_SCOPE("compute");
    usleep(1000 * (useconds_t)(1 + rank));
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    for (int pass = 1; pass <= 6; pass++) {
        pf_timer_start_nth("pass", pass);
        compute(rank);
        pf_timer_start("wait");
        MPI_Barrier(MPI_COMM_WORLD);
        pf_timer_stop("wait");
        pf_timer_stop_nth("pass", pass);
    }
    if (rank == 1) {
        PF_TIMER_SCOPE("write output");
        usleep(3000);
    }

    report_all_ranks(stdout, MPI_COMM_WORLD);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
