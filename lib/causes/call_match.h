/* Matches the same call across ranks: by group and sequence number where the trace has them, and
 * else by how many calls of that name its rank has made. */
#pragma once

#include "causes/collective.h"
#include "record/record.h"
#include "table/store.h"

/* The calls of one name and collective in one group. */
struct pf_call_series {
    struct pf_slice name, group;
    enum pf_collective collective; /* where the trace tells it */
    bool is_communication;         /* known to be, not only picked by the pattern */
    bool only_queues;              /* a kernel does the work, so nobody waits here */
    const char *thinned_by; /* a filter that may have put the ranks' counts out of step; or NULL */
    size_t ranks;
    struct pf_call_count {
        int64_t calls, rank;
    } fewest, most;
};

/* The caller's own, which comes back with the span. */
struct pf_call_tag {
    int64_t place, bus_bytes;
};

struct pf_participant {
    int64_t rank, ts, dur;
    struct pf_call_tag tag;
};

struct pf_matched_call {
    int64_t number;                            /* its sequence number, or its place from 0 */
    const struct pf_participant *participants; /* the ranks that finished it, the lowest first */
    size_t count;                              /* at least two */
};

/* The lowest rank of those whose span is the shortest. */
const struct pf_participant *pf_shortest_of(const struct pf_matched_call *call);

/* Counts the spans that were picked or are communication, and those of them in no matched call. */
struct pf_match_coverage {
    int64_t picked, left_out;
    pf_int time, time_left_out;
    int64_t longest_left_out;
    struct pf_buffer longest_name;
    int64_t files,
        world_size;         /* how many were read, and how many ranks they say that the run has */
    bool has_kernels;       /* among those picked */
    bool has_queuing_calls; /* in the input */
};

/* `pattern` picks spans by name. NULL picks the synchronising collectives. */
struct pf_call_matcher *pf_call_matcher_new(const char *pattern, struct pf_match_coverage *coverage,
                                            struct pf_store *store);
void pf_call_matcher_free(struct pf_call_matcher *matcher);

/* Takes all spans, begins and ends, in any order. False for one that it does not pick. */
bool pf_call_matcher_take(struct pf_call_matcher *matcher, const struct pf_record *span,
                          struct pf_call_tag tag);
void pf_call_matcher_take_mark(struct pf_call_matcher *matcher, const struct pf_record *mark);

/* For a caller that joins kernels to their launches itself: it describes a span, and hands that in
 * with what the launch tells. The description lasts until the next call; it is empty for a span
 * that would not be picked. */
struct pf_slice pf_call_matcher_describe(struct pf_call_matcher *matcher,
                                         const struct pf_record *span, struct pf_call_tag tag);
void pf_call_matcher_take_kernel(struct pf_call_matcher *matcher, struct pf_slice description,
                                 enum pf_collective queued_as, bool precedes_trace);

/* Whether, after the marks so far, it looks at the paths of spans. */
bool pf_call_matcher_needs_paths(const struct pf_call_matcher *matcher);

/* After the last span, these walk the series and the calls of each. NULL follows the last. Take all
 * calls of a series before the next. */
const struct pf_call_series *pf_call_matcher_next_series(struct pf_call_matcher *matcher);
const struct pf_matched_call *pf_call_matcher_next_call(struct pf_call_matcher *matcher);

/* Notes on what was not compared, as the real cause may be there. */
void pf_note_uneven_series(const struct pf_call_series *series);
void pf_note_missing_ranks(int64_t ranks, int64_t world_size);
void pf_note_left_out(const struct pf_match_coverage *coverage, bool has_pattern);
