/* Tells whether a run is whole, by comparing the marks of its files with each other. */
#pragma once

#include "record/record.h"

enum pf_info_rows {
    PF_INFO_BY_RANK,
    PF_INFO_PROBLEMS_FIRST,
    PF_INFO_PROBLEMS_ONLY,
};

/* Takes records and marks. On closing it puts a row for each file and for each stretch of missing
 * ranks, and notes each kind of problem once. The column `problem` is empty for a sound file. The
 * columns that pf-nest counts need it to have seen every file. Memory grows with the files. */
struct pf_consumer *pf_info_open(enum pf_info_rows rows, struct pf_consumer *out);
