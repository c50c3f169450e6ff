/* Turns the pairs of begins and ends that pair.c finds into spans among the held events. */
#pragma once

#include "calls/nest/held.h"
#include "record/selection.h"

struct pf_edge_time {
    int64_t ts, number;
    bool is_tied; /* the begin of a pair of no length may precede it at the same time */
};

/* A begin or an end. */
struct pf_edge {
    struct pf_batch *batch;
    uint32_t row, label, kind;
    struct pf_edge_time at;
};

PF_INLINE void pf_edge_move_to(struct pf_edge *edge, struct pf_batch *batch, uint32_t row)
{
    edge->batch = batch;
    edge->row = row;
    edge->label = (uint32_t)pf_batch_cell(batch, PF_COLUMN_LABEL, row);
}

/* A begin, and where it ends so far. */
struct pf_pair {
    struct pf_edge begin;
    struct pf_edge_time end;
    int64_t track;
    int64_t caller_id; /* the number of the begin below it */
    uint32_t flags;    /* that its kind gets from the way in which it ends */
};

struct pf_pairs {
    struct pf_held *held;
    struct pf_plain_pairs *plain; /* those whose rows are copies of their begins' */
    struct pf_builder others;
    struct pf_table *moments; /* pairs of no length, until it is known how they sort */
    struct pf_rows begins, ends;
    struct pf_row_builder row_builder;
};

void pf_pairs_init(struct pf_pairs *pairs, struct pf_held *held);

/* `end` is NULL if there is none. */
void pf_pairs_add(struct pf_pairs *pairs, const struct pf_pair *pair, const struct pf_edge *end);

/* Adds what is left to the events, and releases `pairs`. */
void pf_pairs_finish(struct pf_pairs *pairs);
