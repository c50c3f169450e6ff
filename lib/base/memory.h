/* Allocation that succeeds or reports a failure, so that callers need not check. */
#pragma once

#include <stdlib.h>

#include "base/core.h"

/* This many bytes past a buffer's room may be read and written, and past what an arena gave may be
 * read, so that wide loads and stores need no special case at the end. */
enum { PF_SLACK = 64 };

/* Makes the allocator keep what is freed, as batches come and go by the thousand, and a page from
 * the system costs more than the work on it. Call before any thread starts. */
void pf_reuse_freed_memory(void);

/* Asks for huge pages for what the heap has grown by, as each takes one fault in place of 512. Call
 * it now and then while much is being held. */
void pf_prefer_huge_pages(void);

/* Zeroed. Release with free(). */
__attribute__((returns_nonnull)) void *pf_allocate(size_t count, size_t size);
__attribute__((returns_nonnull)) void *pf_reallocate(void *memory, size_t count, size_t size);
#define PF_NEW(type) ((type *)pf_allocate(1, sizeof(type)))

/* A terminated copy. Release with free(). */
char *pf_copy_string(struct pf_slice text);

/* A growing array of `type`. Zeroed is empty; release with free(list.items). */
#define PF_LIST(type)           \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

__attribute__((returns_nonnull)) void *pf_list_grow(void *items, size_t *capacity, size_t wanted,
                                                    size_t size);

/* Makes room for `wanted` items in all. New room is not zeroed. */
#define PF_RESERVE(list, wanted)                                                        \
    (PF_UNLIKELY((wanted) > (list).capacity)                                            \
         ? (void)((list).items = pf_list_grow((list).items, &(list).capacity, (wanted), \
                                              sizeof(__typeof__(*(list).items))))       \
         : (void)0)

/* The place of a new last item: `PF_PUSH(list) = item`. */
#define PF_PUSH(list) (*(PF_RESERVE(list, (list).count + 1), &(list).items[(list).count++]))
#define PF_LAST(list) ((list).items[(list).count - 1])

/* Many small allocations that are released together. Zeroed is empty. */
struct pf_arena {
    struct pf_arena_block *block;
    char *next;
    size_t left;
    size_t size; /* bytes handed out */
};

/* Aligned to 8, and not zeroed. */
void *pf_arena_take(struct pf_arena *arena, size_t size);
/* Takes back everything, but keeps a block for reuse. */
void pf_arena_clear(struct pf_arena *arena);
void pf_arena_release(struct pf_arena *arena);

/* Zeroed pages straight from the system, which cost nothing until they are touched. */
__attribute__((returns_nonnull)) void *pf_map_pages(size_t size);
/* `pages` may be NULL. */
void pf_unmap_pages(void *pages, size_t size);
