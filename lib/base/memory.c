#include "base/memory.h"

#include <malloc.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"

enum { ARENA_BLOCK_SIZE = 64 * 1024, HUGE_PAGE = 2 << 20, HEAP_STEP = 32 << 20 };

struct pf_arena_block {
    struct pf_arena_block *older;
    size_t size;
    char bytes[];
};

void pf_reuse_freed_memory(void)
{
    mallopt(M_MMAP_THRESHOLD, 8 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
    mallopt(M_TOP_PAD, HEAP_STEP);
    mallopt(M_ARENA_MAX, 1); /* or what one thread has freed would be lost to the others */
}

void pf_prefer_huge_pages(void)
{
    static _Atomic uintptr_t advised_end;
    uintptr_t end = (uintptr_t)sbrk(0) & -(uintptr_t)HUGE_PAGE;
    if (atomic_exchange(&advised_end, end) != end)
        (void)madvise((void *)(end - HEAP_STEP), HEAP_STEP, MADV_HUGEPAGE); /* NOLINT */
}

static void *checked(void *memory)
{
    if (!memory)
        pf_fail("out of memory");
    return memory;
}

void *pf_allocate(size_t count, size_t size)
{
    return checked(calloc(PF_MAX(count, 1), PF_MAX(size, 1)));
}

void *pf_reallocate(void *memory, size_t count, size_t size)
{
    return checked(reallocarray(memory, PF_MAX(count, 1), PF_MAX(size, 1)));
}

char *pf_copy_string(struct pf_slice text)
{
    char *copy = pf_allocate(text.size + 1, 1);
    return text.size ? memcpy(copy, text.bytes, text.size) : copy;
}

void *pf_list_grow(void *items, size_t *capacity, size_t wanted, size_t size)
{
    *capacity = PF_MAX(wanted, *capacity + *capacity / 2 + 8);
    return pf_reallocate(items, *capacity, size);
}

void *pf_arena_take(struct pf_arena *arena, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    if (size > arena->left || !arena->block) {
        size_t room = PF_MAX(size, ARENA_BLOCK_SIZE);
        struct pf_arena_block *block = pf_reallocate(NULL, 1, sizeof *block + room + PF_SLACK);
        *block = (struct pf_arena_block){arena->block, room};
        *arena = (struct pf_arena){block, block->bytes, room, arena->size};
    }
    void *memory = arena->next;
    arena->next += size;
    arena->left -= size;
    arena->size += size;
    return memory;
}

void pf_arena_clear(struct pf_arena *arena)
{
    struct pf_arena_block *block = arena->block;
    if (!block)
        return;
    while (block->older) {
        struct pf_arena_block *older = block->older;
        free(block);
        block = older;
    }
    *arena = (struct pf_arena){block, block->bytes, block->size, 0};
}

void pf_arena_release(struct pf_arena *arena)
{
    pf_arena_clear(arena);
    free(arena->block);
    *arena = (struct pf_arena){0};
}

void *pf_map_pages(size_t size)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        pf_fail("out of memory");
    return pages;
}

void pf_unmap_pages(void *pages, size_t size)
{
    if (pages)
        munmap(pages, size);
}
