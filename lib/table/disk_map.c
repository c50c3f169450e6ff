#include "table/disk_map.h"

#include "io/file.h"
#include "table/payload.h"

enum {
    BUCKETS = 1 << PF_DISK_MAP_BUCKET_BITS,
    TAIL_SIZE = 1 << 20, /* of a log that has spilled, kept in memory */
    BLOCK_SIZE = 4096,
    CACHED_BLOCKS = 256,
    SIZE_BITS = 27,
};

/* Its text precedes it, padded to a whole entry. A place counts entries up to and including it. */
struct entry {
    uint64_t key;
    uint64_t previous_and_size;
};

struct tables {
    uint64_t latest[BUCKETS];
    uint64_t block_numbers[CACHED_BLOCKS]; /* plus one */
    char blocks[CACHED_BLOCKS][BLOCK_SIZE];
};

struct pf_disk_map {
    struct tables *tables;
    struct pf_scratch file; /* whole blocks */
    struct pf_buffer tail, found;
    size_t tail_limit;
};

struct pf_disk_map *pf_disk_map_new(struct pf_spill spill)
{
    struct pf_disk_map *map = PF_NEW(struct pf_disk_map);
    map->tables = pf_map_pages(sizeof *map->tables);
    map->file.folder = spill.folder;
    map->tail_limit = PF_MAX(spill.memory, TAIL_SIZE);
    return map;
}

void pf_disk_map_free(struct pf_disk_map *map)
{
    if (!map)
        return;
    pf_unmap_pages(map->tables, sizeof *map->tables);
    pf_scratch_close(&map->file);
    free(map->tail.bytes);
    free(map->found.bytes);
    free(map);
}

static size_t padded(size_t size)
{
    return size + -size % sizeof(struct entry);
}

void pf_disk_map_add(struct pf_disk_map *map, uint64_t key, struct pf_slice text)
{
    struct pf_buffer *tail = &map->tail;
    uint64_t *latest = &map->tables->latest[key % BUCKETS];
    struct entry entry = {key, *latest << SIZE_BITS | text.size};
    if (text.size) {
        pf_append(tail, text);
        pf_append_repeated(tail, 0, padded(text.size) - text.size);
    }
    pf_append(tail, PF_PAYLOAD_OF(entry));
    *latest = (map->file.size + tail->size) / sizeof entry;
    if (PF_UNLIKELY(tail->size >= map->tail_limit)) {
        size_t size = tail->size - tail->size % BLOCK_SIZE;
        pf_scratch_append(&map->file, (struct pf_slice){tail->bytes, size});
        pf_buffer_drop(tail, size);
        map->tail_limit = TAIL_SIZE;
    }
}

/* The log from `offset` to the end of its block. */
static const char *log_at(struct pf_disk_map *map, uint64_t offset)
{
    if (offset >= map->file.size)
        return map->tail.bytes + (offset - map->file.size);
    struct tables *tables = map->tables;
    uint64_t number = offset / BLOCK_SIZE, slot = number % (CACHED_BLOCKS - 1);
    if (tables->block_numbers[slot] != number + 1)
        pf_scratch_read(&map->file, number * BLOCK_SIZE, tables->blocks[slot], BLOCK_SIZE);
    tables->block_numbers[slot] = number + 1;
    return tables->blocks[slot] + offset % BLOCK_SIZE;
}

static struct pf_slice read_text(struct pf_disk_map *map, uint64_t offset, size_t size)
{
    map->found.size = 0;
    for (size_t part; size; size -= part, offset += part) {
        part = PF_MIN(size, BLOCK_SIZE - offset % BLOCK_SIZE);
        pf_append(&map->found, (struct pf_slice){log_at(map, offset), part});
    }
    return pf_buffer_slice(&map->found);
}

bool pf_disk_map_find(struct pf_disk_map *map, uint64_t key, struct pf_slice *text)
{
    struct entry entry;
    for (uint64_t place = map->tables->latest[key % BUCKETS]; place;
         place = entry.previous_and_size >> SIZE_BITS) {
        uint64_t offset = (place - 1) * sizeof entry;
        memcpy(&entry, log_at(map, offset), sizeof entry);
        if (entry.key == key) {
            size_t size = entry.previous_and_size % (1 << SIZE_BITS);
            *text = read_text(map, offset - padded(size), size);
            return true;
        }
    }
    return false;
}
