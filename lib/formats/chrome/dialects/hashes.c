#include "formats/chrome/dialects/hashes.h"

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
    pf_disk_map_free(hashes->map);
}

void pf_hash_uses_release(struct pf_hash_uses *uses)
{
    free(uses->list.items);
    free(uses->places.slots);
    pf_dict_release(&uses->names);
}

static uint64_t key_of(char table, const struct pf_token *hash)
{
    return pf_hash(pf_token_slice(hash)) + (uint64_t)table;
}

static uint32_t add(struct pf_hash_uses *uses, struct pf_hash_use use)
{
    PF_PUSH(uses->list) = use;
    return pf_memo_set(&uses->places, use.key, 0, (uint32_t)uses->list.count - 1);
}

bool pf_defines_hash(const struct pf_event *event)
{
    struct pf_slice table = pf_member_text(event, PF_ROLE_NAME);
    return pf_slice_is(table, "FH") || pf_slice_is(table, "HH") || pf_slice_is(table, "SH");
}

void pf_define_hash(struct pf_hash_uses *uses, const struct pf_event *event)
{
    add(uses,
        (struct pf_hash_use){
            key_of(pf_member_text(event, PF_ROLE_NAME).bytes[0], pf_event_arg(event, "value")),
            PF_HASH_DEFINED_HERE,
            pf_dict_append(&uses->names, pf_token_slice(pf_event_arg(event, "name"))), 0});
}

static struct pf_slice name_of(const struct pf_hash_uses *uses, const struct pf_hash_use *use)
{
    struct pf_entries names = pf_dict_entries(&uses->names);
    return pf_entry(&names, use->name);
}

static bool look_up(struct pf_hashes *hashes, uint64_t key, struct pf_slice *name)
{
    return hashes->map && pf_disk_map_find(hashes->map, key, name);
}

uint32_t pf_resolve_hash(struct pf_hash_uses *uses, struct pf_hashes *earlier,
                         struct pf_dict *texts, char table, const struct pf_token *hash)
{
    uint64_t key = key_of(table, hash);
    uint32_t place;
    if (PF_UNLIKELY(!pf_memo_get(&uses->places, key, 0, &place))) {
        struct pf_slice name = {0};
        struct pf_hash_use use = {key, earlier ? PF_HASH_LOOKED_UP : PF_HASH_LEFT_BLANK, 0, 0};
        if (!earlier || look_up(earlier, key, &name))
            use.text = pf_dict_append(texts, name);
        uses->blanks += !earlier;
        place = add(uses, use);
    }
    struct pf_hash_use *use = &uses->list.items[place];
    if (!use->text && use->state == PF_HASH_DEFINED_HERE)
        use->text = pf_dict_append(texts, name_of(uses, use));
    return use->text;
}

static bool fill_blanks(struct pf_hashes *hashes, const struct pf_hash_uses *uses,
                        struct pf_batch **batch)
{
    const struct pf_entries *old = &(*batch)->dicts[PF_COLUMN_TEXT];
    const struct pf_hash_use *use = uses->list.items, *end = use + uses->list.count;
    struct pf_dict texts = {0};
    bool is_known = true;
    for (size_t id = 1; id < old->count && is_known; id++) {
        struct pf_slice text = pf_entry(old, id);
        while (use < end && (use->state != PF_HASH_LEFT_BLANK || use->text < id))
            use++;
        is_known = use == end || use->text != id || look_up(hashes, use->key, &text);
        pf_dict_append(&texts, text);
    }
    if (is_known)
        *batch = pf_batch_with_dict(*batch, PF_COLUMN_TEXT, &texts);
    pf_dict_release(&texts);
    return is_known;
}

bool pf_hashes_settle(struct pf_hashes *hashes, const struct pf_hash_uses *uses,
                      struct pf_batch **batch)
{
    if (uses->blanks && !fill_blanks(hashes, uses, batch))
        return false;
    for (size_t i = 0; i < uses->list.count; i++) {
        const struct pf_hash_use *use = &uses->list.items[i];
        if (use->state != PF_HASH_DEFINED_HERE)
            continue;
        if (!hashes->map)
            hashes->map = pf_disk_map_new(hashes->spill);
        pf_disk_map_add(hashes->map, use->key, name_of(uses, use));
    }
    return true;
}
