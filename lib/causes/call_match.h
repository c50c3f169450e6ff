/* Lines up the same call across ranks: by group and sequence number where the trace has them, and
 * else by how many calls of that name its rank has made. */
#pragma once

#include "causes/collective.h"
#include "table/old_spool.h"

/* One rank's part in a call. */
struct pf_turn {
    size_t member; /* the caller's own number for the rank */
    int64_t dur;
};

/* The calls of one name and operation in one group. */
struct pf_series {
    struct pf_slice name, group;
    enum pf_operation operation; /* where the trace tells it */
    bool is_communication;       /* known to be, not only picked by the pattern */
    bool only_queues;            /* a kernel does the work, so nobody waits here */
    size_t ranks;
    struct pf_call_count {
        int64_t calls;
        size_t member;
    } fewest, most;
};

struct pf_call {
    int64_t number;              /* its sequence number, or its place from 0 */
    const struct pf_turn *turns; /* of the ranks that finished it, lowest rank first */
    size_t count;                /* at least two */
};

/* What the walk has covered, and the communication or picked spans that are in no call. */
struct pf_coverage {
    int64_t picked, left_out; /* spans */
    pf_int time, time_left_out;
    int64_t longest_left_out;
    struct pf_buffer longest_name;
    bool has_kernels;       /* among those picked */
    bool has_queuing_calls; /* in the input */
};

struct pf_lineup;

/* `pattern` picks spans by name. NULL picks the synchronising collectives. */
struct pf_lineup *pf_lineup_new(const char *pattern, struct pf_spill spill);
void pf_lineup_free(struct pf_lineup *lineup);

/* Takes all spans, begins and ends, in any order. Members and ranks go one to one. */
void pf_lineup_add(struct pf_lineup *lineup, const struct pf_record *span, size_t member);
void pf_lineup_take_mark(struct pf_lineup *lineup, const struct pf_record *mark);

/* After the last span, these walk the series and the calls of each. NULL follows the last. Take all
 * calls of a series before the next. Fails if calls must be counted and some may be missing. */
const struct pf_series *pf_lineup_next_series(struct pf_lineup *lineup);
const struct pf_call *pf_lineup_next_call(struct pf_lineup *lineup);

const struct pf_coverage *pf_lineup_coverage(const struct pf_lineup *lineup);
