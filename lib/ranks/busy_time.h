/* How each thread's time divides into busy and dead time, from spans in any order. */
#pragma once

#include "record/batch.h"
#include "table/spill.h"

/* Of one thread, or summed over several. A thread that did nothing spent all its time `before`. */
struct pf_busy_time {
    int64_t threads, spans;
    pf_int busy, before, between, after;
    int64_t gaps, gap_min, gap_max; /* of the time `between` */
};

void pf_add_gaps(struct pf_busy_time *time, int64_t count, int64_t shortest, int64_t longest);

enum { PF_HOST = -1 };

struct pf_thread_time {
    const struct pf_track *track;
    const struct pf_text *name; /* NULL if the trace gives none */
    int64_t device;             /* of which the thread is a stream, or PF_HOST */
    size_t place;               /* of its rank and file among all, in natural order */
    struct pf_busy_time time;
};

/* With `joins_streams`, a device is busy when any of its streams is. It then comes as one more
 * entry, which has the times, while its streams only count threads and spans. */
struct pf_busy_meter *pf_busy_meter_new(bool joins_streams, struct pf_spill spill);
void pf_busy_meter_free(struct pf_busy_meter *meter);

/* Takes any record or mark. Async spans are on no thread, and are left out. */
void pf_busy_meter_take(struct pf_busy_meter *meter, const struct pf_record *record);
void pf_busy_meter_take_batch(struct pf_busy_meter *meter, struct pf_batch *batch);

bool pf_busy_meter_has_devices(const struct pf_busy_meter *meter);

/* After the last record, this walks the threads in no useful order. One lasts until the next call,
 * and NULL follows the last. */
const struct pf_thread_time *pf_busy_meter_next(struct pf_busy_meter *meter);
