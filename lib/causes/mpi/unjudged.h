/* Calls in which a thread may wait, but in which pf-link looks for no wait. A reader who was not
 * told of them would take the waits that were found for all there are. */
#pragma once

#include "base/buffer.h"

/* Zeroed is empty. */
struct pf_mpi_unjudged {
    int64_t calls;
    struct pf_buffer names; /* the first few, with ", " between them */
    size_t name_count;
};

/* Whether it names such a call. */
bool pf_mpi_hides_waits(struct pf_slice name);

void pf_mpi_count_unjudged(struct pf_mpi_unjudged *unjudged, struct pf_slice name);

/* Tells of them, if there are any, and releases `unjudged`. */
void pf_mpi_finish_unjudged(struct pf_mpi_unjudged *unjudged);
