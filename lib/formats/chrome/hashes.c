#include "formats/chrome/hashes.h"

const struct pf_hashed_arg *pf_hashed_arg(struct pf_slice key)
{
    /* The first two become what older versions of DFTracer wrote. */
    static const struct pf_hashed_arg args[] = {
        {"fhash", "fname", 'F'},
        {"hhash", "hostname", 'H'},
        {"cmd_hash", "cmd", 'S'},
        {"exec_hash", "exec", 'S'},
    };
    for (size_t i = 0; i < PF_COUNT(args); i++)
        if (pf_slice_is(key, args[i].key))
            return &args[i];
    return NULL;
}

void pf_hashes_release(struct pf_hashes *hashes)
{
    pf_disk_map_free(hashes->ledger);
    free(hashes->recent);
}

static uint64_t key_of(char table, const struct pf_token *hash)
{
    return pf_hash(pf_token_slice(hash)) + (uint64_t)table;
}

void pf_hashes_learn(struct pf_hashes *hashes, const struct pf_event *event)
{
    struct pf_slice table = pf_token_slice(pf_event_member(event, PF_ROLE_NAME));
    if (!pf_slice_is(table, "FH") && !pf_slice_is(table, "HH") && !pf_slice_is(table, "SH"))
        return;
    if (!hashes->ledger) {
        hashes->ledger = pf_disk_map_new(hashes->spill);
        hashes->recent = pf_allocate(PF_RECENT_HASHES, sizeof *hashes->recent);
    }
    uint64_t key = key_of(table.bytes[0], pf_event_arg(event, "value"));
    pf_disk_map_add(hashes->ledger, key, pf_token_slice(pf_event_arg(event, "name")));
    hashes->recent[key % PF_RECENT_HASHES].pool_base = 0;
}

const struct pf_text *pf_hashes_resolve(struct pf_hashes *hashes, struct pf_pool *pool, char table,
                                        const struct pf_token *hash)
{
    if (!hashes->ledger)
        return NULL;
    uint64_t key = key_of(table, hash);
    struct pf_recent_hash *recent = &hashes->recent[key % PF_RECENT_HASHES];
    if (PF_UNLIKELY(recent->key != key || recent->pool_base != pool->base)) {
        struct pf_slice name;
        bool is_known = pf_disk_map_find(hashes->ledger, key, &name);
        *recent =
            (struct pf_recent_hash){key, pool->base, is_known ? pf_pool_text(pool, name) : NULL};
    }
    return recent->name;
}
