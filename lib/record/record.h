/* The record, and the interface of whatever takes records. */
#pragma once

#include "record/value.h"

enum pf_kind {
    /* Events, which have a track, a name and a category. */
    PF_SPAN,
    PF_BEGIN, /* pf-nest pairs these two into spans */
    PF_END,
    PF_INSTANT,
    PF_COUNTER,
    PF_FLOW,  /* with the fields `phase` (s, t or f) and `id` */
    PF_TALLY, /* stands for many calls, with the fields `count`, `sum`, `min` and `max` */
    PF_RANGE, /* a stretch that is no work: it has a `dur`, but is no parent and counts nowhere */
    PF_META,  /* such as thread_name; it has no time */
    /* The rest have only fields of their own. */
    PF_ROW,
    PF_MARK, /* news about the stream, not data: see mark.h */
    PF_KINDS,
};

/* The prefix of the fields that hold an event's args. */
#define PF_ARGS "args."

/* The fields that dialects set, after the args. docs/traces.md defines them. */
#define PF_DEVICE "device"
#define PF_CLASS "class"
#define PF_BYTES "bytes"

/* An event starts and ends within this many nanoseconds of zero, which reaches the year 2116. So
 * the difference of any two times fits 64 bits. */
#define PF_TIME_LIMIT ((INT64_C(1) << 62) - 1)

static inline bool pf_span_fits(int64_t ts, uint64_t dur)
{
    uint64_t room = (uint64_t)PF_TIME_LIMIT - (uint64_t)ts;
    return room <= 2 * (uint64_t)PF_TIME_LIMIT && dur <= room;
}

/* The same, for times that may not even fit 64 bits. */
static inline bool pf_times_fit(pf_int ts, pf_int dur)
{
    return ts == (int64_t)ts && dur == (uint64_t)dur && pf_span_fits((int64_t)ts, (uint64_t)dur);
}

struct pf_record {
    enum pf_kind kind;
    bool is_open; /* a span that never ended; its `dur` means nothing until it is nested */
    const struct pf_track *track;
    const struct pf_text *name, *cat; /* empty if the event has none */
    const struct pf_path *path;       /* ends in `name`; NULL before pf-nest, and on metadata */
    int64_t ts, dur, self;            /* only spans and ranges have `dur`, and only spans `self` */

    /* The record's own fields. One whose name starts with a dot is state for a later stage, and
     * is left out of text. `schema` is never NULL: use &pf_no_fields. */
    const struct pf_schema *schema;
    const struct pf_value *values;
};

static inline bool pf_is_hidden(struct pf_slice field_name)
{
    return pf_slice_starts(field_name, ".");
}

static inline bool pf_is_event(const struct pf_record *record)
{
    return record->kind < PF_ROW;
}

static inline bool pf_is_timed(const struct pf_record *record)
{
    return record->kind < PF_META;
}

static inline bool pf_has_dur(enum pf_kind kind)
{
    return kind == PF_SPAN || kind == PF_RANGE;
}

/* Whether it takes pf-nest to tell how long this event lasts. */
static inline bool pf_is_unpaired(const struct pf_record *record)
{
    return record->kind == PF_BEGIN || record->kind == PF_END || (record->is_open && !record->path);
}

/* A span to which its producer gave no time: it stays at 0 on any clock. */
static inline bool pf_is_untimed(const struct pf_record *record)
{
    return !record->ts && !record->dur && record->kind == PF_SPAN && !record->is_open;
}

static inline struct pf_record pf_row(const struct pf_schema *schema, const struct pf_value *values)
{
    return (struct pf_record){.kind = PF_ROW, .schema = schema, .values = values};
}

const char *pf_kind_name(enum pf_kind kind);

/* One of the record's own fields. For every record of a stream, a pf_field is quicker. */
struct pf_value pf_record_get(const struct pf_record *record, const char *name);
/* The same, if it is a text; else "". */
const char *pf_record_string(const struct pf_record *record, const char *name);

struct pf_batch;

/* Make this the first member of a struct that takes records. */
struct pf_consumer {
    /* The record and its atoms are borrowed until `put` returns. */
    void (*put)(struct pf_consumer *self, const struct pf_record *record);
    /* Finishes the work and releases the consumer, but not what it writes to. */
    void (*close)(struct pf_consumer *self);

    /* Optional: takes many records at once, none of them a mark. To keep the batch, retain it. */
    void (*put_batch)(struct pf_consumer *self, struct pf_batch *batch);
    /* Optional: does the part of that work which needs no order, on any thread and ahead of time,
     * and leaves its result in the batch. A producer need not call it. */
    void (*prepare)(const struct pf_consumer *self, struct pf_batch *batch);
};

/* The `close` of a consumer that is one allocation, with nothing to finish. */
void pf_free_consumer(struct pf_consumer *self);

/* Make this the first member of a consumer that lets batches go straight to another. */
struct pf_batch_relay {
    struct pf_consumer consumer, *next;
};

/* Call when the consumer's `put` and `close` are set. */
void pf_relay_batches(struct pf_batch_relay *relay, struct pf_consumer *next);

static inline void pf_put(struct pf_consumer *consumer, const struct pf_record *record)
{
    consumer->put(consumer, record);
}

static inline void pf_close(struct pf_consumer *consumer)
{
    consumer->close(consumer);
}
