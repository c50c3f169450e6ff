/* The reports of one log that no other includes. pyLOM's timers are never reset, and a merged
 * report sums those of its ranks, so adding all that a log holds would count calls many times. */
#pragma once

#include "import/import.h"
#include "import/timers/line.h"

/* Each new report is compared with all that stand. Stated in docs/limits.md. */
enum { PF_CR_REPORT_LIMIT = 50000 };

struct pf_cr_row {
    const struct pf_text *name;
    struct pf_cr_tally tally;
};

struct pf_cr_report {
    struct pf_cr_row lead; /* a copy of the first row, which settles most comparisons */
    PF_LIST(struct pf_cr_row) rows;
    struct pf_index index;
    uint32_t writer; /* tells the tagged outputs of a log apart */
    int64_t rank;    /* by its tag; else -1 */
    int64_t ranks;   /* by its heading; 0 for one process */
    bool may_lack_rows;
    bool is_mixed; /* with the rows of another report, which was printed at the same time */
    int64_t parts; /* the other processes whose own reports it has replaced */
};

struct pf_cr_ledger {
    struct pf_pool *pool;
    PF_LIST(struct pf_cr_report) reports;
    size_t size; /* of all reports, in bytes */
};

/* False, with nothing added, if the report has that name already. */
bool pf_cr_add_row(struct pf_cr_ledger *ledger, struct pf_cr_report *report, struct pf_slice name,
                   struct pf_cr_tally tally);

/* Takes the rows of a finished report, which is left empty. */
void pf_cr_enter(struct pf_cr_ledger *ledger, struct pf_cr_report *report);

/* Puts the tallies, and releases the ledger. */
void pf_cr_put_all(struct pf_cr_ledger *ledger, struct pf_import *import);
