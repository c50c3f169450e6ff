/* Flow events that wait for their ids. A viewer joins equal ids across the whole export. That is
 * right for a message between ranks, and wrong where each file numbers its own flows, which shows
 * in one id starting in several files. */
#pragma once

#include "table/table.h"

struct pf_flow {
    struct pf_slice event; /* JSON, up to the value of its id */
    struct pf_slice id;    /* JSON too */
    uint64_t hash;         /* of what joins it to the rest of its flow */
    uint64_t file;
    bool is_start;
};

void pf_flows_add(struct pf_table *flows, const struct pf_flow *flow);

/* `is_renumbered` if another file has a flow of its own by this id. */
typedef void pf_flow_visitor(void *context, const struct pf_flow *flow, bool is_renumbered);

/* Visits them all, once. */
void pf_flows_drain(struct pf_table *flows, pf_flow_visitor *visit, void *context);
