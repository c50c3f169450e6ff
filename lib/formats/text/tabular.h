/* Records as a table, TSV or CSV. */
#pragma once

#include "io/sink.h"
#include "record/record.h"

enum pf_tabular_style {
    PF_TABULAR_ALIGNED, /* for people: padded, with times in fitting units */
    PF_TABULAR_TSV,
    PF_TABULAR_CSV,
};

/* The first records decide the columns and their widths. An event's args, and any field of it that
 * has no column, share the last column as a JSON object. */
struct pf_consumer *pf_tabular_open(struct pf_sink *sink, enum pf_tabular_style style);

/* A CSV cell, quoted where it must be. Text that a spreadsheet would run gets a leading '. */
void pf_append_csv(struct pf_buffer *buffer, struct pf_slice text);
