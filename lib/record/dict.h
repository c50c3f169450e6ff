/* A dictionary gives byte strings small dense ids. The id 0 is always the empty string. Each batch
 * has dictionaries of its own, so none grows with the trace, and none needs a lock. */
#pragma once

#include "base/buffer.h"
#include "base/hash.h"

/* Zeroed is empty. */
struct pf_dict {
    struct pf_buffer bytes; /* the entries, end to end */
    struct pf_buffer ends;  /* of each entry from id 1, in four bytes, lowest first */
    struct pf_index index;
};

/* A dictionary that is finished, as it lies in a batch. */
struct pf_entries {
    const char *bytes, *ends;
    uint32_t count; /* with the empty entry */
};

enum { PF_ENTRY_END_SIZE = 4 };

PF_INLINE struct pf_slice pf_entry(const struct pf_entries *entries, size_t id)
{
    const char *ends = entries->ends;
    uint32_t start = id > 1 ? pf_load32(ends + (id - 2) * PF_ENTRY_END_SIZE) : 0;
    uint32_t end = id ? pf_load32(ends + (id - 1) * PF_ENTRY_END_SIZE) : 0;
    return (struct pf_slice){entries->bytes + start, end - start};
}

/* Lasts until the dictionary changes. */
static inline struct pf_entries pf_dict_entries(const struct pf_dict *dict)
{
    return (struct pf_entries){pf_buffer_slice(&dict->bytes).bytes, dict->ends.bytes,
                               (uint32_t)(dict->ends.size / PF_ENTRY_END_SIZE) + 1};
}

uint32_t pf_dict_intern(struct pf_dict *dict, struct pf_slice entry);

/* 0 if it has no such entry. */
uint32_t pf_dict_find(struct pf_dict *dict, struct pf_slice entry);

/* Adds an entry without looking for an equal one. A later search will not find it. */
uint32_t pf_dict_append(struct pf_dict *dict, struct pf_slice entry);

/* Makes an empty dictionary hold these entries under the same ids, as pf_dict_append() would. */
void pf_dict_load(struct pf_dict *dict, const struct pf_entries *entries);

/* Drops the entries after the id `last`. All were appended. */
void pf_dict_truncate(struct pf_dict *dict, size_t last);

void pf_dict_clear(struct pf_dict *dict);
void pf_dict_release(struct pf_dict *dict);
