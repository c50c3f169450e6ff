/* The rank that each file has unless it states one. */
#pragma once

#include "inputs/inputs.h"

/* Gives each of the surveyed inputs the rank that `rank_from` captures, which may be NULL; else the
 * one in its name; else its place among the traces, or a number that no other file has. */
void pf_rank_inputs(struct pf_inputs *inputs, const char *rank_from);
