/* A report in the making. It holds the run's records, and each section replays them through the
 * analysis that it needs, so only those run that apply, and each has the memory to itself. */
#pragma once

#include "draw/lanes.h"
#include "report/table.h"
#include "report/verdict.h"
#include "table/backlog.h"

struct pf_report {
    struct pf_html_page page;
    pf_verdict findings;
    bool is_text; /* only the findings are wanted */

    struct pf_backlog *records; /* nested, with their marks, and without rows */
    struct pf_spill spill;      /* for an analysis */
    struct pf_lanes *lanes;     /* has taken the records */
    struct pf_buffer notes;     /* of the last analysis, a line each */

    /* What the records hold. */
    struct pf_buffer folder; /* that all files are in, with its last slash */
    int64_t files, ranks;    /* a file of tasks may have several ranks, and a table has none */
    int64_t world_size;      /* as some file states it, or 0 */
    int64_t length;          /* of the longest file */
    char *filter;            /* a tool that dropped some of them, or NULL */
    bool has_unknown_ranks;  /* some rank is only the place of its file */
    bool has_steps, has_classes, has_communication, has_messages;
    bool is_loose, is_linked;
    char *linked_fields; /* those that linking gave, or NULL */
    struct pf_buffer link_notes;
    double host_time; /* the sum of self, once the profile is there */
};

/* `look` sees each row, with `reader`. It may be NULL. */
struct pf_html_table pf_report_table(const struct pf_report *report, size_t budget,
                                     const char *glossary,
                                     void (*look)(void *reader, const struct pf_record *row),
                                     void *reader);

/* Puts all records to the analysis, and closes it. Its notes are kept. */
void pf_report_feed(struct pf_report *report, struct pf_consumer *analysis);

/* The same, with step#N for step#1, step#2 and so on. Returns whether there was such a name. */
bool pf_report_feed_unnumbered(struct pf_report *report, struct pf_consumer *analysis);

/* The same for those that meet a condition of pf-where. */
void pf_report_feed_some(struct pf_report *report, const char *condition,
                         struct pf_consumer *analysis);
/* Puts them all, and leaves the report without them. */
void pf_report_drain(struct pf_report *report, struct pf_consumer *analysis);

/* Appends the table to a section, and then those notes if it has rows. */
void pf_report_add_table(struct pf_report *report, enum pf_section section,
                         struct pf_html_table *table, const char *command);

/* Adds those notes to the last finding, as sentences. */
void pf_report_say_notes(struct pf_report *report);

/* A figure of a row, or 0 if it has none. */
static inline double pf_figure(const struct pf_record *row, const char *column)
{
    struct pf_value value = pf_record_get(row, column);
    return pf_is_number(value) ? pf_to_real(value) : 0;
}

/* A text of a row, or "". */
static inline const char *pf_wording(const struct pf_record *row, const char *column)
{
    struct pf_value value = pf_record_get(row, column);
    return pf_is_text(value) ? value.text->bytes : "";
}

enum { PF_LEADERS = 3 };

/* The names with the greatest amounts. Zeroed is empty. */
struct pf_leaders {
    struct pf_leader {
        char *name;
        double amount;
    } list[PF_LEADERS];
    double sum; /* of all amounts */
};

void pf_leaders_release(struct pf_leaders *leaders);
void pf_leaders_add(struct pf_leaders *leaders, const char *name, double amount);
/* Says "A (50%), B (20%) and C (5%)", or their times if not `as_shares`, and releases them. */
void pf_leaders_say(struct pf_leaders *leaders, pf_verdict *findings, bool as_shares);
