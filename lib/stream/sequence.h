/* Checks that the lines of a stream follow each other, in any version of the format, and tells what
 * `head`, `cat`, `split` or `shuf` has done to them. */
#pragma once

#include "io/source.h"
#include "io/workers.h"
#include "record/record.h"

struct pf_sequence {
    struct pf_source *source;
    struct pf_consumer *out;
    struct pf_queue queue; /* of the blocks that are read but not yet put */
    uint64_t next;         /* the number that the next record should have in its stream */
    uint64_t lines;        /* read from the source, for messages */
    bool in_stream;        /* one has begun and not ended */
    /* private */
    bool is_standalone, is_loose, is_thinned, has_noted_cut;
};

/* A block follows, whose first record has this number. */
void pf_sequence_enter(struct pf_sequence *sequence, uint64_t number, bool is_first,
                       bool is_standalone);

/* The source has ended after a whole line. */
void pf_sequence_finish(struct pf_sequence *sequence);

_Noreturn void pf_fail_missing_lines(const struct pf_sequence *sequence);
_Noreturn void pf_fail_inside_record(const struct pf_sequence *sequence);
_Noreturn void pf_fail_corrupt_stream(const struct pf_sequence *sequence);
