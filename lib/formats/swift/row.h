/* One line of a SWIFT task dump. */
#pragma once

#include "base/core.h"

/* The columns of an MPI dump. A serial dump has neither the rank nor the flags. */
enum pf_swift_column {
    PF_SWIFT_RANK,
    PF_SWIFT_THREAD,
    PF_SWIFT_TYPE,
    PF_SWIFT_SUBTYPE,
    PF_SWIFT_SINGLE,
    PF_SWIFT_TIC,
    PF_SWIFT_TOC,
    PF_SWIFT_GAS_I,
    PF_SWIFT_GAS_J,
    PF_SWIFT_GRAV_I,
    PF_SWIFT_GRAV_J,
    PF_SWIFT_FLAGS,
    PF_SWIFT_SID,
    PF_SWIFT_COLUMNS,

    /* What a header has in their place. */
    PF_SWIFT_UPDATES = PF_SWIFT_GAS_I,
    PF_SWIFT_G_UPDATES,
    PF_SWIFT_S_UPDATES,
    PF_SWIFT_HZ = PF_SWIFT_SID,
};

enum { PF_SWIFT_SERIAL_COLUMNS = PF_SWIFT_COLUMNS - 2 };

struct pf_swift_row {
    size_t count;                      /* of the numbers in the line; 0 if it holds anything else */
    int64_t columns[PF_SWIFT_COLUMNS]; /* for either layout; those that it lacks are 0 */
};

/* `line` is one that pf_lines_next() gave. */
void pf_read_swift_row(struct pf_swift_row *row, struct pf_slice line);

/* Whether the row starts a rank, with its step's bounds and its clock rate. */
bool pf_is_swift_header(const struct pf_swift_row *row);
