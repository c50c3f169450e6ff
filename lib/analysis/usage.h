/* How each thread's time divides into busy and dead time, from spans in any order. */
#pragma once

#include "model/step.h"
#include "store/spool.h"

/* Of one thread, or summed over several. A thread that did nothing spent all its time `before`. */
struct pf_usage {
    int64_t threads, spans;
    pf_int busy, before, between, after;
    int64_t gaps, gap_min, gap_max; /* of the time `between` */
};

void pf_usage_add(struct pf_usage *sum, const struct pf_usage *more);

struct pf_thread_usage {
    const struct pf_track *track;
    const struct pf_text *name; /* NULL if the trace gives none */
    struct pf_usage usage;
    bool has_step;
    bool was_selected; /* its name or step has come, and no filter had put that aside */
    /* private */
    bool has_stretch;
    struct pf_step window;
    struct pf_step stretch; /* busy time yet to be sorted; afterwards, from the first to the last */
};

struct pf_usage_meter *pf_usage_meter_new(struct pf_spill spill);
void pf_usage_meter_free(struct pf_usage_meter *meter);

/* Takes any record or mark. Async spans are on no thread, and are left out. */
void pf_usage_meter_take(struct pf_usage_meter *meter, const struct pf_record *record);

/* Call once, after the last record. The threads stay the meter's, but may be reordered. */
struct pf_thread_usage *pf_usage_meter_read(struct pf_usage_meter *meter, size_t *count);
