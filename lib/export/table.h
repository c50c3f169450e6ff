/* Records as a table, TSV or CSV. */
#pragma once

#include "base/sink.h"
#include "model/record.h"

enum pf_table_style {
    PF_TABLE_ALIGNED, /* for people: padded, with times in fitting units */
    PF_TABLE_TSV,
    PF_TABLE_CSV,
};

/* The first records decide the columns and their widths. An event's args, and any field of it that
 * has no column, share the last column as a JSON object. */
struct pf_consumer *pf_table_open(struct pf_sink *sink, enum pf_table_style style);

/* A CSV cell, quoted where it must be. Text that a spreadsheet would run gets a leading '. */
void pf_append_csv(struct pf_buffer *buffer, struct pf_slice text);
