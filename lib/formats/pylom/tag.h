/* The tags by which launchers mark each rank's output. */
#pragma once

#include "base/core.h"

/* Text of one rank's standard output or standard error. */
struct pf_tagged_text {
    int64_t rank; /* -1 if no tag names it */
    bool is_stderr;
    struct pf_slice text;
    bool ends_line;
};

/* Takes the next piece off `line`; the last one `ends_line`. srun --label and MPICH's -prepend-rank
 * tag the start of a line. Open MPI's --tag-output tags every write, so a line may have pieces of
 * several ranks. `piece` starts zeroed, and is passed again for the next. */
void pf_take_tagged_text(struct pf_slice *line, struct pf_tagged_text *piece);
