/* DFTracer writes a file's, host's or command's name once, in a metadata event, and then its hash.
 * A worker cannot know what earlier chunks have defined. It leaves a blank among its batch's texts,
 * which is filled in when that batch's turn comes. */
#pragma once

#include "formats/chrome/event.h"
#include "record/builder.h"
#include "table/disk_map.h"

struct pf_hashed_arg {
    const char *key, *resolved_key;
    char table; /* the first letter of FH, HH or SH */
};

/* NULL for an ordinary arg. */
const struct pf_hashed_arg *pf_hashed_arg(struct pf_slice key);

/* What the batches so far have defined. Set `spill`; the rest starts zeroed. */
struct pf_hashes {
    struct pf_spill spill;
    struct pf_disk_map *map;
};

void pf_hashes_release(struct pf_hashes *hashes);

enum pf_hash_state { PF_HASH_DEFINED_HERE, PF_HASH_LOOKED_UP, PF_HASH_LEFT_BLANK };

/* What one batch defines and uses. Zeroed is empty. */
struct pf_hash_uses {
    PF_LIST(struct pf_hash_use {
        uint64_t key;
        enum pf_hash_state state;
        uint32_t name; /* of one that is defined here, in `names` */
        uint32_t text; /* in the batch; 0 until it is used */
    })
    list;
    struct pf_memo places;
    struct pf_dict names;
    size_t blanks;
};

void pf_hash_uses_release(struct pf_hash_uses *uses);

bool pf_defines_hash(const struct pf_event *event);
/* Short hashes collide: the latest definition counts. */
void pf_define_hash(struct pf_hash_uses *uses, const struct pf_event *event);

/* The id of the name among `texts`; 0 if the file has not defined it. Without `earlier`, which a
 * worker lacks, it is taken to be defined. */
uint32_t pf_resolve_hash(struct pf_hash_uses *uses, struct pf_hashes *earlier,
                         struct pf_dict *texts, char table, const struct pf_token *hash);

/* Fills in the blanks, which replaces the batch, and learns the definitions. False, having done
 * neither, if a hash was not defined after all. */
bool pf_hashes_settle(struct pf_hashes *hashes, const struct pf_hash_uses *uses,
                      struct pf_batch **batch);
