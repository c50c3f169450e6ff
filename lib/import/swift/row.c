#include "import/swift/row.h"

#include "base/digits.h"
#include "base/lines.h"

static size_t read_numbers(int64_t *numbers, struct pf_slice line)
{
    const char *at = line.bytes, *end = at + line.size;
    size_t count = 0;
    for (;; at++) {
        /* Most are one digit, and a branch on that is quicker than measuring them. */
        if (count < PF_SWIFT_COLUMNS && at < end && pf_is_digit(at[0]) && at[1] == ' ') {
            numbers[count++] = *at++ - '0';
            continue;
        }
        while (PF_UNLIKELY(at < end && pf_is_blank(*at)))
            at++;
        if (at >= end)
            return count;
        bool is_negative = *at == '-';
        uint64_t number;
        at += is_negative;
        if (!pf_take_digits(&at, &number) || number > INT64_MAX || (at < end && !pf_is_blank(*at)))
            return 0;
        if (count < PF_SWIFT_COLUMNS)
            numbers[count] = is_negative ? -(int64_t)number : (int64_t)number;
        count++;
    }
}

void pf_read_swift_row(struct pf_swift_row *row, struct pf_slice line)
{
    int64_t *columns = row->columns;
    row->count = read_numbers(columns, line);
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
