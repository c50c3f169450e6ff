/* Shares files out among tasks that never speak to each other: each works out the same plan. */
#pragma once

#include "inputs/inputs.h"
#include "stream/shard.h"

/* Reads "I/N". False unless I is from 0 and below N. */
bool pf_parse_shard(const char *text, struct pf_shard *shard);

/* This task's place among those that its launcher started. False if none did. */
bool pf_shard_from_launcher(struct pf_shard *shard);

/* Keeps only the shard's share of the ranked inputs, and sets its `list`. */
void pf_take_share(struct pf_inputs *inputs, struct pf_shard *shard);
