/* Matches the same call across ranks: by group and sequence number where the trace has them, and
 * else by how many calls of that name its rank has made. */
#pragma once

#include "causes/collective.h"
#include "record/record.h"
#include "table/spill.h"

/* The calls of one name and collective in one group. */
struct pf_call_series {
    struct pf_slice name, group;
    enum pf_collective collective; /* where the trace tells it */
    bool is_communication;         /* known to be, not only picked by the pattern */
    bool only_queues;              /* a kernel does the work, so nobody waits here */
    size_t ranks;
    struct pf_call_count {
        int64_t calls, rank;
    } fewest, most;
};

struct pf_participant {
    int64_t rank, dur;
};

struct pf_matched_call {
    int64_t number;                            /* its sequence number, or its place from 0 */
    const struct pf_participant *participants; /* the ranks that finished it, the lowest first */
    size_t count;                              /* at least two */
};

/* Counts the spans that were picked or are communication, and those of them in no matched call. */
struct pf_match_coverage {
    int64_t picked, left_out;
    pf_int time, time_left_out;
    int64_t longest_left_out;
    struct pf_buffer longest_name;
    bool has_kernels;       /* among those picked */
    bool has_queuing_calls; /* in the input */
};

/* `pattern` picks spans by name. NULL picks the synchronising collectives. */
struct pf_call_matcher *pf_call_matcher_new(const char *pattern, struct pf_match_coverage *coverage,
                                            struct pf_spill spill);
void pf_call_matcher_free(struct pf_call_matcher *matcher);

/* Takes all spans, begins and ends, in any order. False for one that it does not pick. */
bool pf_call_matcher_take(struct pf_call_matcher *matcher, const struct pf_record *span);
void pf_call_matcher_take_mark(struct pf_call_matcher *matcher, const struct pf_record *mark);

/* Whether, after the marks so far, it looks at the paths of spans. */
bool pf_call_matcher_needs_paths(const struct pf_call_matcher *matcher);

/* After the last span, these walk the series and the calls of each. NULL follows the last. Take all
 * calls of a series before the next. Fails if calls must be counted and some may be missing. */
const struct pf_call_series *pf_call_matcher_next_series(struct pf_call_matcher *matcher);
const struct pf_matched_call *pf_call_matcher_next_call(struct pf_call_matcher *matcher);
