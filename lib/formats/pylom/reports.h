/* The reports of one log. Timers run on from one report to the next, and a merged report sums those
 * of its ranks, so adding all that a log holds could count a call many times. */
#pragma once

#include "formats/import.h"
#include "formats/pylom/line.h"

struct pf_cr_row {
    const struct pf_text *name;
    struct pf_cr_tally tally; /* its count is 0 once another report has replaced it */
};

struct pf_cr_report {
    PF_LIST(struct pf_cr_row) rows;
    struct pf_index index;
    uint64_t line;
    int64_t rank;                 /* from the launcher's tag; else -1 */
    int64_t ranks;                /* from its heading; 0 for one process */
    const struct pf_text *period; /* the PF_CR_PERIOD line before it, or NULL */
    bool may_lack_rows;
    bool is_mixed; /* with the rows of another report, which was printed at the same time */
};

struct pf_cr_reports {
    struct pf_cr_report *items;
    size_t count, capacity;
    struct pf_pool *pool;
    size_t size; /* of all reports, in bytes */
    bool has_mixed_report, repeats_period;
};

/* NULL if the report has no such row, or has it no longer. */
struct pf_cr_tally *pf_cr_find(const struct pf_cr_report *report, const struct pf_text *name);

/* False, with nothing added, if the report has that name already. */
bool pf_cr_add_row(struct pf_cr_reports *all, struct pf_cr_report *report, struct pf_slice name,
                   struct pf_cr_tally tally);

/* Takes the rows of a finished report, which is left empty. */
void pf_cr_finish_report(struct pf_cr_reports *all, struct pf_cr_report *report);

/* Puts the tallies that were not replaced, and releases the reports. */
void pf_cr_put_all(struct pf_cr_reports *all, struct pf_import *import);
