/* DFTracer writes a file's, host's or command's name once, in a metadata event, and then its hash.
 */
#pragma once

#include "formats/chrome/event.h"
#include "record/pool.h"
#include "table/disk_map.h"

struct pf_hashed_arg {
    const char *key, *resolved_key;
    char table; /* the first letter of FH, HH or SH */
};

/* NULL for an ordinary arg. */
const struct pf_hashed_arg *pf_hashed_arg(struct pf_slice key);

enum { PF_RECENT_HASHES = 4096 };

/* Set `spill`; the rest starts zeroed. */
struct pf_hashes {
    struct pf_spill spill;
    struct pf_disk_map *ledger;
    struct pf_recent_hash {
        uint64_t key, pool_base;
        const struct pf_text *name;
    } * recent;
};

void pf_hashes_release(struct pf_hashes *hashes);

/* Learns from a metadata event, if it defines a hash. Short hashes collide: the latest counts. */
void pf_hashes_learn(struct pf_hashes *hashes, const struct pf_event *event);

/* NULL if the file has not defined the hash. */
const struct pf_text *pf_hashes_resolve(struct pf_hashes *hashes, struct pf_pool *pool, char table,
                                        const struct pf_token *hash);
