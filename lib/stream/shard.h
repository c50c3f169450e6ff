/* A shard is one task's share of a list of files. A mark before its records and another after them
 * travel into whatever is made of them, so that a merge can tell whether it has each shard once. */
#pragma once

#include "record/mark.h"

#define PF_MARK_SHARD_START "shard_start"
#define PF_MARK_SHARD_END "shard_end"

struct pf_shard {
    int64_t list;         /* a hash of the names and sizes of all the files */
    int64_t index, count; /* the index is from 0; a count of 0 is no shard at all */
};

void pf_put_shard_mark(struct pf_consumer *out, const char *topic, struct pf_shard shard);

/* The shard marks that have come. Zeroed is empty; release with free(shards.items). */
struct pf_shard_set {
    struct pf_shard_entry {
        struct pf_shard shard;
        bool is_end;
    } * items;
    size_t count, capacity;
    size_t audited;
};

/* Enters the mark, if it is a shard's. True for an end mark, which the caller holds back until its
 * own last record: output that is cut short then lacks it. */
bool pf_shard_set_enter(struct pf_shard_set *shards, const struct pf_record *mark);
void pf_shard_set_put_ends(const struct pf_shard_set *shards, struct pf_consumer *out);

/* Appends what is wrong with the shards entered since the last audit, such as "shard 3 of 8 is
 * missing". Returns how many shards came. */
size_t pf_shard_set_audit(struct pf_shard_set *shards, struct pf_buffer *faults);
