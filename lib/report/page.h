/* The frame of a report: its head, the links to its sections, and its style and script. */
#pragma once

#include "base/buffer.h"

/* Zeroed is empty. */
struct pf_html_page {
    struct pf_buffer links, body;
};

/* Adds `content` as a section, unless it is empty, and empties it. The strings are markup. */
void pf_html_page_add(struct pf_html_page *page, const char *id, const char *heading,
                      const char *lead, struct pf_buffer *content);

/* Appends the whole document to `out`, and releases the page. `summary` is markup. */
void pf_html_page_finish(struct pf_html_page *page, const char *title, const char *summary,
                         struct pf_buffer *out);
