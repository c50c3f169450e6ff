/* Findings for collectives, from their durations alone: among the ranks of one call, the shortest
 * is the transfer, and the rest of the others is waiting for that rank. */
#pragma once

#include "causes/call_match.h"
#include "causes/findings.h"

/* What a collective sends over the slowest link, given the bytes that it moves and the size of its
 * group; 0 if that is not known. Over the transfer time, this is NCCL's bus bandwidth. */
int64_t pf_bus_bytes(enum pf_collective collective, int64_t bytes, int64_t group_size);

/* Adds the bus bandwidth, if it is known. */
void pf_find_bandwidth(struct pf_finding *finding, int64_t bus_bytes, int64_t transfer);

/* Walks the matcher's calls, and tells of those that it could not match. */
void pf_find_collective_waits(struct pf_call_matcher *matcher,
                              const struct pf_match_coverage *coverage,
                              struct pf_findings *findings);
