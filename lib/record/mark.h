/* Marks are records of kind PF_MARK: news that travels down a pipe between the data. Each names
 * its topic in the field `mark`. A tool passes on the marks that are not for it. */
#pragma once

#include "record/row_builder.h"

/* From here on, records of one track or file may be missing, apart, or out of order. Its field
 * `cause` completes the phrase "the records were". */
#define PF_MARK_LOOSE "loose"
/* Follows the last record of each input file: see struct pf_file_facts. */
#define PF_MARK_FILE "file"

bool pf_is_mark(const struct pf_record *record, const char *topic);

/* Starts `row_builder` as a mark; add fields, then put it. */
void pf_mark_start(struct pf_row_builder *row_builder, const char *topic);
void pf_mark_put(struct pf_row_builder *row_builder, struct pf_consumer *out);

/* Puts a mark whose one other field is `cause`, or that has none if that is NULL. */
void pf_put_simple_mark(struct pf_consumer *out, const char *topic, const char *cause);
/* The cause that a loose or thinned mark gives. */
const char *pf_loose_cause(const struct pf_record *mark);

/* What a file can state after its events, too late for pf-parse to apply. */
enum pf_late_fact {
    PF_LATE_RANK = 1,
    PF_LATE_CLOCK = 2,
    PF_LATE_UNIT = 4,
    PF_LATE_ALL = 7,
};

/* What a file holds. Later stages go by this, never by the name of its format. */
enum pf_contents {
    PF_HOLDS_UNKNOWN,
    PF_HOLDS_CALLS,    /* the events of one rank, which take pf-nest to make sense */
    PF_HOLDS_TASKS,    /* spans that do not nest, of any number of ranks */
    PF_HOLDS_TALLIES,  /* timers */
    PF_HOLDS_ROWS,     /* a table */
    PF_HOLDS_PIPELINE, /* the queues and operators of a data pipeline */
};

struct pf_file_facts {
    const char *file, *format;
    int64_t holds; /* a pf_contents */
    int64_t rank;  /* the final word, even when it came late */
    int64_t rank_is_place;
    int64_t world_size; /* how many ranks the file says that the run has, or 0 */
    int64_t records;
    int64_t first, last; /* as the records have them; `first` is above `last` if there are none */

    int64_t late;       /* pf_late_fact bits: what the records do not reflect yet */
    int64_t clock_base; /* to add to each `ts` */
    int64_t unit;       /* nanoseconds in what the records took for a microsecond */

    /* Damage, which makes the status 3. */
    int64_t skipped; /* events or rows that could not be read */
    int64_t is_cut;  /* the file ends early, or could not be read at all */

    /* Counted, but no damage. */
    int64_t mended, copies, impossible_times;
    int64_t cancelled_sends, one_sided; /* the second are MPI's puts and gets */
    int64_t bare_exchanges;             /* calls of MPI_Sendrecv for which it has no message */

    int64_t is_finished; /* the file proves that its process was not killed */

    /* From pf-nest. */
    int64_t is_nested, tracks, spans, open_spans, overlaps, device_overlaps, unmatched_ends;
};

static inline bool pf_file_is_damaged(const struct pf_file_facts *facts)
{
    return facts->skipped || facts->is_cut;
}

void pf_put_file_mark(struct pf_consumer *out, const struct pf_file_facts *facts);

/* False for any other record. The strings are borrowed from the mark. */
bool pf_read_file_mark(const struct pf_record *record, struct pf_file_facts *facts);

/* Fails if a fact that came late is among the pf_late_fact bits that the caller has relied on. */
void pf_refuse_late_facts(const struct pf_file_facts *facts, unsigned relied_on);

/* Whether an event counts toward `first` and `last`: a span that was given no time does not. */
static inline bool pf_counts_toward_file(enum pf_kind kind, bool is_open, int64_t start,
                                         int64_t end)
{
    return kind <= PF_END && (start || end || kind != PF_SPAN || is_open);
}

/* Widens `first` and `last` by an event, if it counts. */
static inline void pf_file_cover(struct pf_file_facts *facts, const struct pf_record *event)
{
    if (!pf_counts_toward_file(event->kind, event->is_open, event->ts, event->ts + event->dur))
        return;
    facts->first = PF_MIN(facts->first, event->ts);
    facts->last = PF_MAX(facts->last, event->ts + event->dur);
}
