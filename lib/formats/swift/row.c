#include "formats/swift/row.h"

#include "formats/integers.h"

void pf_read_swift_row(struct pf_swift_row *row, struct pf_slice line)
{
    int64_t *columns = row->columns;
    row->count = pf_read_integers(columns, PF_SWIFT_COLUMNS, line);
    if (row->count != PF_SWIFT_SERIAL_COLUMNS)
        return;
    columns[PF_SWIFT_SID] = columns[PF_SWIFT_SERIAL_COLUMNS - 1];
    memmove(columns + PF_SWIFT_THREAD, columns, PF_SWIFT_GRAV_J * sizeof *columns);
    columns[PF_SWIFT_RANK] = columns[PF_SWIFT_FLAGS] = 0;
}

bool pf_is_swift_header(const struct pf_swift_row *row)
{
    static const int64_t serial[] = {-2, -1, -1, 1}, mpi[] = {0, 0, 0, 0};
    const int64_t *start = row->columns + PF_SWIFT_THREAD;
    if (row->count == PF_SWIFT_SERIAL_COLUMNS)
        return memcmp(start, serial, sizeof serial) == 0;
    /* A task that never ran may be zeros too, up to its ticks. */
    return row->count == PF_SWIFT_COLUMNS && memcmp(start, mpi, sizeof mpi) == 0 &&
           row->columns[PF_SWIFT_TOC];
}
