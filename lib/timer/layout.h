/* The lines of pyLOM's cr_info report, as formats for printf(). */
#pragma once

/* The library's reports come after a line of their own, which starts so. Reports with the same such
 * line are running totals of the same calls. */
#define PF_CR_PERIOD "pf-timer: calls of "
#define PF_CR_HEADING "\ncr_info:\n"
#define PF_CR_MERGED_HEADING "\ncr_info (mpi size: %lld):\n"
/* The name, the count, and in seconds the least, greatest, mean and sum. */
#define PF_CR_ROW "name %-30s n %9lld tmin %e tmax %e tavg %e tsum %e\n"
#define PF_CR_END "\n"
