/* The frame of a report: its head, its sections, and its style and script. */
#pragma once

#include "base/buffer.h"

enum { PF_REPORT_LIMIT = 5000000 }; /* bytes; stated in docs/limits.md */

/* In the order of the page. */
enum pf_section {
    PF_SECTION_FINDINGS,
    PF_SECTION_TIMELINE,
    PF_SECTION_PROFILE,
    PF_SECTION_FLAME,
    PF_SECTION_OPERATORS,
    PF_SECTION_OVERLAP,
    PF_SECTION_WAITING,
    PF_SECTION_IMBALANCE,
    PF_SECTION_IDLE,
    PF_SECTION_MATRIX,
    PF_SECTION_STEPS,
    PF_SECTION_FILES,
    PF_SECTIONS,
};

/* Zeroed is empty. A section with no markup is left out. */
struct pf_html_page {
    struct pf_buffer sections[PF_SECTIONS];
};

void pf_html_page_release(struct pf_html_page *page);

/* The bytes that the sections may yet grow by. */
size_t pf_html_page_room(const struct pf_html_page *page);

void pf_append_section_link(struct pf_buffer *out, enum pf_section section);

/* Appends the whole document to `out`. `summary` is markup. */
void pf_html_page_write(struct pf_html_page *page, const char *title, const char *summary,
                        struct pf_buffer *out);
