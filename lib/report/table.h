/* Rows as a table of a page, within the bytes that it is allowed. */
#pragma once

#include "record/record.h"

enum { PF_REPORT_ROWS = 2000 }; /* stated in docs/limits.md */

struct pf_html_table {
    struct pf_consumer input; /* takes rows that all have the same fields; it has no `close` */
    size_t budget;
    const char *glossary; /* markup, with a line "column: meaning" for each column */

    /* All optional. */
    struct pf_slice folder;                                  /* is left off the paths of files */
    void (*look)(void *reader, const struct pf_record *row); /* sees every row, shown or not */
    void *reader;

    size_t shown;
    bool is_cut;
    /* private */
    struct pf_buffer markup, meanings;
    PF_LIST(size_t) order; /* the places of the fields, as they are shown */
};

struct pf_html_table pf_html_table(size_t budget, const char *glossary);
void pf_html_table_release(struct pf_html_table *table);

/* Appends the table, if it has rows, and releases it. If it was cut, a remark names `command` as
 * the way to all of it. */
void pf_html_table_finish(struct pf_html_table *table, const char *command, struct pf_buffer *out);

/* 0.456 as "45.6%". */
void pf_append_percent(struct pf_buffer *out, double share);
