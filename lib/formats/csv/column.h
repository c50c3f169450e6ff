/* The columns of a table: the fields that they become, and the values of their cells. */
#pragma once

#include "formats/csv/header.h"
#include "formats/csv/number_format.h"
#include "record/value.h"

struct pf_csv_column {
    const struct pf_text *name; /* NULL for a margin, with neither a name nor any cell */
    bool is_time;               /* its header ends in _us */
    bool holds_numbers;         /* in most of its first cells; the others are still read as text */
    struct pf_number_format format;
};

struct pf_csv_columns {
    struct pf_csv_column *items;
    size_t count;
    bool has_escapes; /* as pf writes TSV */
    struct pf_buffer scratch;
};

struct pf_csv_columns pf_csv_columns_of(const struct pf_sample *sample, struct pf_csv_start start,
                                        struct pf_pool *pool);
void pf_csv_columns_release(struct pf_csv_columns *columns);

/* False if the cell is a number that can be read in two ways. Its text goes in `pool`. */
bool pf_csv_read_cell(struct pf_csv_columns *columns, size_t place, struct pf_slice cell,
                      struct pf_pool *pool, struct pf_value *value);
