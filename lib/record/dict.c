#include "record/dict.h"

uint32_t pf_dict_append(struct pf_dict *dict, struct pf_slice entry)
{
    pf_append(&dict->bytes, entry);
    pf_store64(pf_buffer_room(&dict->ends, PF_ENTRY_END_SIZE), dict->bytes.size);
    dict->ends.size += PF_ENTRY_END_SIZE;
    return (uint32_t)(dict->ends.size / PF_ENTRY_END_SIZE);
}

PF_INLINE uint32_t find(const struct pf_dict *dict, struct pf_slice entry, uint64_t hash)
{
    struct pf_entries entries = pf_dict_entries(dict);
    for (struct pf_probe probe = pf_probe(&dict->index, hash); pf_probe_next(&probe);)
        if (pf_slice_equal(pf_entry(&entries, probe.item), entry))
            return probe.item;
    return 0;
}

uint32_t pf_dict_find(struct pf_dict *dict, struct pf_slice entry)
{
    return find(dict, entry, pf_hash(entry));
}

uint32_t pf_dict_intern(struct pf_dict *dict, struct pf_slice entry)
{
    uint64_t hash = pf_hash(entry);
    uint32_t id = find(dict, entry, hash);
    if (PF_UNLIKELY(!id && entry.size))
        pf_index_add(&dict->index, hash, id = pf_dict_append(dict, entry));
    return id;
}

void pf_dict_truncate(struct pf_dict *dict, size_t last)
{
    dict->ends.size = last * PF_ENTRY_END_SIZE;
    dict->bytes.size = last ? pf_load32(dict->ends.bytes + dict->ends.size - PF_ENTRY_END_SIZE) : 0;
}

void pf_dict_load(struct pf_dict *dict, const struct pf_entries *entries)
{
    if (entries->count == 1)
        return;
    struct pf_slice last = pf_entry(entries, entries->count - 1);
    pf_append(&dict->bytes,
              (struct pf_slice){entries->bytes, (size_t)(last.bytes - entries->bytes) + last.size});
    pf_append(&dict->ends,
              (struct pf_slice){entries->ends, (size_t)(entries->count - 1) * PF_ENTRY_END_SIZE});
}

void pf_dict_clear(struct pf_dict *dict)
{
    dict->bytes.size = dict->ends.size = 0;
    pf_index_clear(&dict->index);
}

void pf_dict_release(struct pf_dict *dict)
{
    free(dict->bytes.bytes);
    free(dict->ends.bytes);
    free(dict->index.slots);
}
