/* Each of these adds a section to a report, and its findings, if the run has anything for it. */
#pragma once

#include "draw/timeline.h"
#include "report/mosaic.h"
#include "report/report.h"

/* The bytes that each may take. The steps and the timeline's spans get what the others leave. */
enum {
    PF_FILES_BYTES = 250000,
    PF_PROFILE_BYTES = 500000,
    PF_TABLE_BYTES = 150000, /* any other */
    PF_FLAME_BYTES = 900000,
    PF_PICTURE_BYTES = 400000,
    PF_CELLS_BYTES = 400000,
};

/* Replaces the records by what pf-link makes of them, if there is anything to link. */
void pf_report_link(struct pf_report *report);
bool pf_report_has_linked(const struct pf_report *report, const char *field);

void pf_report_files(struct pf_report *report);
void pf_report_profile(struct pf_report *report);
void pf_report_flame(struct pf_report *report);
void pf_report_imbalance(struct pf_report *report);
void pf_report_idle(struct pf_report *report);
void pf_report_operators(struct pf_report *report);
void pf_report_overlap(struct pf_report *report);
void pf_report_waiting(struct pf_report *report);
/* Of `cells`, which it releases; or if that is NULL, of the run's own messages. */
void pf_report_matrix(struct pf_report *report, struct pf_bins *cells);
void pf_report_steps(struct pf_report *report, size_t budget);
void pf_report_timeline(struct pf_report *report, size_t budget);

/* An image of some lanes. The timeline's own `picture` is ignored. */
void pf_append_timeline_image(struct pf_buffer *out, struct pf_lanes *lanes,
                              struct pf_timeline timeline, bool is_always_shown, size_t budget);
