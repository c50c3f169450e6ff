/* Lines up the same call across ranks: by group and sequence number where the trace has them, and
 * else by how many calls of that name its rank has made. */
#pragma once

#include "model/record.h"
#include "store/spool.h"

/* One rank's part in a call. */
struct pf_turn {
    size_t member; /* the caller's own number for the rank */
    int64_t dur;
};

/* The calls of one name in one group. */
struct pf_series {
    struct pf_slice name, group;
    size_t ranks;
    struct pf_call_count {
        int64_t calls;
        size_t member;
    } fewest, most;
};

struct pf_call {
    int64_t number;              /* its sequence number, or its place from 0 */
    const struct pf_turn *turns; /* of the ranks that finished it, lowest rank first */
    size_t count;
};

struct pf_lineup;

struct pf_lineup *pf_lineup_new(struct pf_spill spill);
void pf_lineup_free(struct pf_lineup *lineup);

/* Spans may come in any order. Members and ranks go one to one. */
void pf_lineup_add(struct pf_lineup *lineup, const struct pf_record *span, size_t member);

/* After the last span, these walk the series and the calls of each. NULL follows the last. Take all
 * calls of a series before the next. */
const struct pf_series *pf_lineup_next_series(struct pf_lineup *lineup);
const struct pf_call *pf_lineup_next_call(struct pf_lineup *lineup);
