/* Joins a device's kernels to the host's spans that launched them, by their correlation ids. */
#pragma once

#include "causes/collective.h"
#include "table/store.h"

struct pf_launches *pf_launches_new(struct pf_store *store);
void pf_launches_free(struct pf_launches *launches);

/* The join itself. Each side brings a payload of its own, which is not empty. */

void pf_launches_add(struct pf_launches *launches, int64_t file, int64_t correlation,
                     struct pf_slice payload);
void pf_launches_add_work(struct pf_launches *launches, int64_t file, int64_t correlation,
                          struct pf_slice payload);

struct pf_launched_work {
    struct pf_slice work, launch; /* the second is empty if there is none */
    bool precedes_trace;          /* the launch came before recording began */
};

/* After the last of either side, this gives each piece of work. False after the last. */
bool pf_launches_next_work(struct pf_launches *launches, struct pf_launched_work *joined);

/* The same for records, which need not be nested. */

/* Takes the host's spans, in any order. True for a call that queues a collective. */
bool pf_launches_take(struct pf_launches *launches, const struct pf_record *span);

/* Asks for a kernel's launch; `payload` comes back with the answer. False if it has no id. */
bool pf_launches_ask(struct pf_launches *launches, const struct pf_record *kernel,
                     struct pf_slice payload);

struct pf_launch {
    struct pf_slice payload;
    int64_t end; /* of the launching span; PF_TIME_LIMIT if there is none */
    /* That of the call around the launch. An all-to-all runs as a kernel that sends and receives,
     * so nothing else tells it from point-to-point traffic. */
    enum pf_collective collective;
    bool precedes_trace;
};

/* After the last span, this answers for each kernel. False after the last. */
bool pf_launches_next(struct pf_launches *launches, struct pf_launch *launch);
