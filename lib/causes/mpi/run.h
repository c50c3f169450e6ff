/* An MPI run on its way through pf-link. The waits are those that Scalasca defines.
 *
 *     intake.c       takes the ends of messages and the collectives from the batches
 *     clocks.c       aligns the ranks' clocks, if collectives prove that they disagree
 *     collectives.c  finds who waits in each collective
 *     messages.c     matches sends to receives, and finds who waits for which
 *     unjudged.c     tells of the calls whose waits are not looked for
 */
#pragma once

#include "causes/cause.h"

struct pf_mpi_thread {
    int64_t rank, key; /* see pf_thread_key() */
    int64_t shift;     /* what aligns its clock */
    size_t process;    /* its rank's place among those that have threads here */
    bool has_siblings; /* other threads of its rank use MPI too */
};

enum { PF_NO_CALL = -1 };

/* A call in which a thread may wait. */
struct pf_mpi_call {
    int64_t place; /* of its span, or PF_NO_CALL */
    int64_t start, end;
};

/* One end of a message. */
struct pf_mpi_end {
    int64_t channel, number;
    int64_t posted;    /* the start of the call that began it */
    int64_t place, ts; /* of its record */
    size_t thread;
    struct pf_mpi_call call; /* that completed it */
};

/* Who waits for whom in a collective. */
enum pf_mpi_pattern {
    PF_MPI_NO_WAIT,
    PF_MPI_BARRIER,
    PF_MPI_N_TO_N,
    PF_MPI_ONE_TO_N,
    PF_MPI_N_TO_ONE,
    PF_MPI_START_OR_END, /* MPI_Init or MPI_Finalize: a barrier, but only to the critical path */
};

/* A rank's part in a collective. */
struct pf_mpi_part {
    struct pf_mpi_call call;
    uint32_t thread, group_size;
    uint8_t pattern;
    bool is_root, receives;
    uint8_t unused[5]; /* in place of padding, which a payload would carry unset */
};

struct pf_mpi_run {
    struct pf_linkage *linkage;
    PF_LIST(struct pf_mpi_thread) threads;
    size_t processes;
    struct pf_table *sends, *receives;
    struct pf_table *parts; /* by communicator, number and rank */
    PF_LIST(struct pf_mpi_part) collective;
};

/* Reads the parts of the next collective into `run->collective`. False after the last. */
bool pf_mpi_next_collective(struct pf_mpi_run *run, bool *starts_communicator);

/* Whether they are all in one kind of operation. If not, the trace lacks some calls. */
bool pf_mpi_parts_agree(const struct pf_mpi_run *run);

/* Whether this part cannot end before all have started. */
static inline bool pf_mpi_waits_for_all(const struct pf_mpi_part *part)
{
    return part->pattern == PF_MPI_BARRIER || (part->pattern == PF_MPI_N_TO_N && part->receives);
}

/* The call on the aligned clock. */
static inline struct pf_mpi_call pf_mpi_aligned(const struct pf_mpi_run *run, size_t thread,
                                                struct pf_mpi_call call)
{
    int64_t shift = run->threads.items[thread].shift;
    return (struct pf_mpi_call){call.place, call.start + shift, call.end + shift};
}

/* Cuts a call down to the part that comes before `until`. False if there is none. */
static inline bool pf_mpi_cut_to_wait(struct pf_mpi_call *call, int64_t until)
{
    call->end = PF_MIN(call->end, until);
    return call->place != PF_NO_CALL && call->end > call->start;
}

/* `cause` is the term of its name; 0 for a wait that only the critical path follows. */
void pf_mpi_find_wait(struct pf_mpi_run *run, struct pf_mpi_call waiting, uint64_t cause,
                      size_t awaited_thread);

void pf_mpi_add_end(struct pf_table *table, const struct pf_mpi_end *end);

/* In this order. */
void pf_mpi_align_clocks(struct pf_mpi_run *run);
void pf_mpi_link_collectives(struct pf_mpi_run *run);
void pf_mpi_link_messages(struct pf_mpi_run *run);
