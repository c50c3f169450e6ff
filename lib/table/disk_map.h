/* Texts filed under 64-bit keys, any number of them in fixed memory. Entries go to a log that
 * spills to a scratch file, and each points back to the one before it in its bucket. */
#pragma once

#include "base/buffer.h"
#include "table/spill.h"

struct pf_disk_map;

/* The log stays in memory while it fits `spill`. The index takes 5 MiB more. */
struct pf_disk_map *pf_disk_map_new(struct pf_spill spill);
/* `map` may be NULL. */
void pf_disk_map_free(struct pf_disk_map *map);

/* The low bits of a key choose its bucket, so keys that count upward are the quickest. */
void pf_disk_map_add(struct pf_disk_map *map, uint64_t key, struct pf_slice text);

/* Finds the latest entry. Its text lasts until the next call. */
bool pf_disk_map_find(struct pf_disk_map *map, uint64_t key, struct pf_slice *text);

enum { PF_DISK_MAP_BUCKET_BITS = 19 };
