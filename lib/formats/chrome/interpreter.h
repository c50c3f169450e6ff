/* Finds a document's dialect, and applies it to each record. */
#pragma once

#include "formats/chrome/dialects/dialect.h"
#include "record/record.h"

enum { PF_KNOWN_LABELS = 2048, PF_SITE_LIMIT = 4096 };

/* Set `labels`, `out` and `is_raw`, then call pf_interpreter_restart(); the rest starts zeroed. */
struct pf_interpreter {
    struct pf_labels *labels;
    struct pf_consumer *out; /* for marks */
    bool is_raw; /* it finds the dialect, but sets none of the fields that depend on that */
    const struct pf_dialect *dialect;
    /* private */
    uint64_t epoch; /* what was worked out in another one no longer holds */
    PF_LIST(struct pf_process_site {
        uint64_t pid;
        struct pf_site site;
    })
    sites;
    struct pf_known_label {
        uint64_t epoch;
        const struct pf_text *cat, *name;
        enum pf_lane lane;
        bool is_plain; /* its meaning changes nothing */
        struct pf_meaning meaning;
        const struct pf_text *new_name, *class, *collective, *queues, *group;
    } known[PF_KNOWN_LABELS];
};

/* For a new document. */
void pf_interpreter_restart(struct pf_interpreter *interpreter);
void pf_interpreter_release(struct pf_interpreter *interpreter);

/* Call when the labels' pool was cleared. */
static inline void pf_interpreter_forget_labels(struct pf_interpreter *interpreter)
{
    interpreter->epoch++;
}

/* What an event means. It lasts until the next one is looked up. */
struct pf_reading {
    const struct pf_known_label *label;
    struct pf_site site;
};

/* May change the dialect. `record` needs its kind, track, name and cat. */
struct pf_reading pf_interpreter_look_up(struct pf_interpreter *interpreter,
                                         const struct pf_event *event,
                                         const struct pf_record *record);

/* Sets the record's kind, name and fields. Its times are still those that the file gave. */
void pf_interpreter_apply(struct pf_interpreter *interpreter, struct pf_reading reading,
                          const struct pf_event *event, struct pf_record *record,
                          struct pf_own_fields *own);
