/* What a file of timer reports tells beside its PF_TALLY events. */
#pragma once

/* Comes before the mark of a file whose tallies were merged over MPI ranks, or are those of several
 * processes. Its field `ranks` says how many. */
#define PF_MARK_MERGED "merged"
