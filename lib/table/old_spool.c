#include "table/old_spool.h"

#include <sys/mman.h>
#include <zstd.h>

#include "io/file.h"

enum {
    SLAB_SIZE = 2 << 20, /* one huge page, which takes one fault in place of 512 */
    READERS_SHARE = 16,  /* up to four readers, each with this part of the budget */
    ZSTD_LEVEL = -30,    /* what is spilled is compact already: speed matters more */
};

struct pf_slab {
    size_t used, pages;
    char bytes[];
};

struct pf_spool {
    size_t budget, held;
    struct pf_slab *filling;
    struct pf_scratch file;
    size_t pages_in_file;
    ZSTD_CCtx *packer;
    ZSTD_DCtx *decompressor;
    struct pf_buffer stored;
};

struct pf_spool *pf_spool_new(struct pf_spill spill)
{
    struct pf_spool *spool = PF_NEW(struct pf_spool);
    spool->budget = spill.memory;
    spool->file.folder = spill.folder;
    return spool;
}

static void free_if_unused(struct pf_spool *spool, struct pf_slab *slab)
{
    if (!slab || slab->pages)
        return;
    slab->used = 0;
    if (slab != spool->filling) {
        pf_unmap_pages(slab, SLAB_SIZE);
        spool->held -= SLAB_SIZE;
    }
}

static void fill_instead(struct pf_spool *spool, struct pf_slab *slab)
{
    struct pf_slab *full = spool->filling;
    spool->filling = slab;
    free_if_unused(spool, full);
}

void pf_spool_free(struct pf_spool *spool)
{
    fill_instead(spool, NULL);
    pf_scratch_close(&spool->file);
    ZSTD_freeCCtx(spool->packer);
    ZSTD_freeDCtx(spool->decompressor);
    free(spool->stored.bytes);
    free(spool);
}

size_t pf_spool_fan_in(const struct pf_spool *spool)
{
    return PF_MAX(spool->budget / READERS_SHARE / PF_PAGE_SIZE, 128);
}

static bool make_room(struct pf_spool *spool, size_t size)
{
    size_t room = SLAB_SIZE - sizeof(struct pf_slab) - PF_SLACK;
    if (spool->filling && spool->filling->used + size <= room)
        return true;
    if (size > room || spool->held + SLAB_SIZE > spool->budget - spool->budget / READERS_SHARE * 4)
        return false;
    void *slab = pf_map_pages(SLAB_SIZE);
    (void)madvise(slab, SLAB_SIZE, MADV_HUGEPAGE);
    spool->held += SLAB_SIZE;
    fill_instead(spool, slab);
    return true;
}

static struct pf_page spill(struct pf_spool *spool, struct pf_slice bytes)
{
    if (!spool->packer) {
        spool->packer = ZSTD_createCCtx();
        spool->decompressor = ZSTD_createDCtx();
    }
    if (!spool->packer || !spool->decompressor)
        pf_fail("out of memory");
    size_t room = ZSTD_compressBound(bytes.size);
    char *stored = pf_buffer_room(&spool->stored, room);
    size_t size =
        ZSTD_compressCCtx(spool->packer, stored, room, bytes.bytes, bytes.size, ZSTD_LEVEL);
    if (ZSTD_isError(size))
        pf_fail("cannot compress a spill: %s", ZSTD_getErrorName(size));
    spool->pages_in_file++;
    uint64_t offset = pf_scratch_append(&spool->file, (struct pf_slice){stored, size});
    return (struct pf_page){NULL, offset, (uint32_t)bytes.size, (uint32_t)size};
}

struct pf_page pf_spool_store(struct pf_spool *spool, struct pf_slice bytes)
{
    if (bytes.size > INT32_MAX)
        pf_fail("a record is larger than the limit of 2 GiB");
    if (!make_room(spool, bytes.size))
        return spill(spool, bytes);
    struct pf_slab *slab = spool->filling;
    struct pf_page page = {slab, slab->used, (uint32_t)bytes.size, 0};
    memcpy(slab->bytes + slab->used, bytes.bytes, bytes.size);
    slab->used += bytes.size;
    slab->pages++;
    return page;
}

struct pf_slice pf_spool_load(struct pf_spool *spool, struct pf_page page, struct pf_buffer *buffer)
{
    if (page.slab)
        return (struct pf_slice){page.slab->bytes + page.offset, page.size};
    char *stored = pf_buffer_room(&spool->stored, page.stored_size);
    char *bytes = pf_buffer_room(buffer, page.size);
    pf_scratch_read(&spool->file, page.offset, stored, page.stored_size);
    if (ZSTD_decompressDCtx(spool->decompressor, bytes, page.size, stored, page.stored_size) !=
        page.size)
        pf_fail("a spill file in %s is corrupt", spool->file.folder);
    return (struct pf_slice){bytes, page.size};
}

void pf_spool_drop(struct pf_spool *spool, struct pf_page page)
{
    if (page.slab) {
        page.slab->pages--;
        free_if_unused(spool, page.slab);
    } else if (--spool->pages_in_file == 0) {
        pf_scratch_close(&spool->file);
    }
}
