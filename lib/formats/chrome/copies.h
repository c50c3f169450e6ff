/* After a fork DFTracer writes the events in its buffer again. A copy has the same id and bytes. */
#pragma once

#include "record/record.h"
#include "table/disk_map.h"

/* Set `spill`; the rest starts zeroed. */
struct pf_copies {
    struct pf_spill spill;
    struct pf_disk_map *ledger;
    struct pf_copy_filter *filter;
};

void pf_copies_release(struct pf_copies *copies);

/* Remembers the event, whose record needs only its track and times. */
bool pf_is_copy(struct pf_copies *copies, uint64_t id, const struct pf_record *record,
                struct pf_slice text);
