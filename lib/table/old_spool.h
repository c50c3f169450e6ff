/* Pages of bytes, held in memory up to a budget, and past it compressed in a scratch file. */
#pragma once

#include "base/buffer.h"
#include "table/spill.h"

enum { PF_PAGE_SIZE = 32 * 1024 }; /* the size to aim for */

struct pf_page {
    struct pf_slab *slab; /* NULL if the page is in the file */
    uint64_t offset;
    uint32_t size, stored_size;
};

struct pf_spool;

struct pf_spool *pf_spool_new(struct pf_spill spill);
void pf_spool_free(struct pf_spool *spool);

/* How many pages one reader may have loaded at a time, within the budget. */
size_t pf_spool_fan_in(const struct pf_spool *spool);

struct pf_page pf_spool_store(struct pf_spool *spool, struct pf_slice bytes);
/* The page's bytes, with a buffer's slack: in place, or else unpacked into `buffer`. */
struct pf_slice pf_spool_load(struct pf_spool *spool, struct pf_page page,
                              struct pf_buffer *buffer);
/* Every page is dropped once, before the spool is freed. */
void pf_spool_drop(struct pf_spool *spool, struct pf_page page);
