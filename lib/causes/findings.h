/* The fields that records are to get, found in any order. A record is known by its place in the
 * stream, marks not counted. */
#pragma once

#include "causes/glossary.h"
#include "causes/shifts.h"
#include "table/table.h"

/* In the order that they take in a record. findings.c has their names and types. */
enum pf_found_field {
    PF_FOUND_LAUNCH_PATH, /* the term of a path, which the record's own name will extend */
    PF_FOUND_OPERATOR,
    PF_FOUND_SHAPES,
    PF_FOUND_MODULE,
    PF_FOUND_ANNOTATION,
    PF_FOUND_STEP,
    PF_FOUND_LAUNCH_DELAY,
    PF_FOUND_WAIT,
    PF_FOUND_CAUSE,
    PF_FOUND_WAITS_FOR,
    PF_FOUND_BUS_BANDWIDTH,
    PF_FOUND_LAUNCHED,
    PF_FOUND_LAUNCHER,
    PF_FOUND_SENT,
    PF_FOUND_SENDER,
    PF_FOUND_WAITED_UNTIL,
    PF_FOUND_AWAITED_RANK,
    PF_FOUND_AWAITED_THREAD,
    PF_FOUND_FIELDS,
};

/* Zeroed is empty. */
struct pf_finding {
    unsigned fields;                 /* a bit for each that is set */
    int64_t values[PF_FOUND_FIELDS]; /* a number, or the term of a text */
};

static inline void pf_finding_set(struct pf_finding *finding, enum pf_found_field field,
                                  int64_t number)
{
    finding->fields |= 1U << field;
    finding->values[field] = number;
}

/* With the term 0 the record has the field, but no value in it. So asking for it is no mistake. */
static inline void pf_finding_set_term(struct pf_finding *finding, enum pf_found_field field,
                                       uint64_t term)
{
    pf_finding_set(finding, field, (int64_t)term);
}

struct pf_findings {
    struct pf_table *table;
    struct pf_glossary glossary;
    struct pf_shifts shifts;
    unsigned fields; /* of all findings together */
    struct pf_builder builder;
};

struct pf_findings pf_findings_new(struct pf_store *store, struct pf_spill glossary_spill);
void pf_findings_release(struct pf_findings *findings);

/* A record may have several findings. Where two set one field, the later counts. */
void pf_findings_add(struct pf_findings *findings, int64_t place, const struct pf_finding *finding);

/* Ends adding, and appends the names of the visible fields that were found, parted by spaces. */
void pf_findings_finish(struct pf_findings *findings, struct pf_buffer *names);

typedef PF_LIST(uint32_t) pf_row_list;

/* Takes the batches in their order, each with the place of its first row. Returns what
 * pf_batch_amend() is to add to which `rows`; NULL if nothing. */
struct pf_batch *pf_findings_for(struct pf_findings *findings, const struct pf_batch *batch,
                                 int64_t first, pf_row_list *rows);
