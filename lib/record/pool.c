#include "record/pool.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"

struct pf_pool *pf_pool_new(void)
{
    struct pf_pool *pool = PF_NEW(struct pf_pool);
    pool->base = pf_new_atom_base();
    return pool;
}

void pf_pool_free(struct pf_pool *pool)
{
    if (!pool)
        return;
    for (size_t kind = 0; kind < PF_ATOM_KINDS; kind++) {
        free(pool->atoms[kind].items);
        free(pool->index[kind].slots);
    }
    pf_arena_release(&pool->arena);
    free(pool);
}

void pf_pool_clear(struct pf_pool *pool)
{
    for (size_t kind = 0; kind < PF_ATOM_KINDS; kind++) {
        pool->atoms[kind].count = 0;
        pf_index_clear(&pool->index[kind]);
    }
    pf_arena_clear(&pool->arena);
    pool->base = pf_new_atom_base();
}

/* The next atom that may be the one sought, or NULL. */
PF_INLINE const void *candidate(const struct pf_pool *pool, enum pf_atom_kind kind,
                                struct pf_probe *probe)
{
    return pf_probe_next(probe) ? pool->atoms[kind].items[probe->item] : NULL;
}

static void *add(struct pf_pool *pool, enum pf_atom_kind kind, uint64_t hash, size_t size)
{
    size_t number = pool->atoms[kind].count;
    if (number == PF_ATOMS_PER_BASE)
        pf_fail("more than %d distinct names in memory; use a smaller --mem", PF_ATOMS_PER_BASE);
    struct pf_atom *atom = pf_arena_take(&pool->arena, size);
    uint64_t serial = pool->base + number;
    *atom = (struct pf_atom){.hash = hash, .serial = serial, .twin = serial};
    PF_PUSH(pool->atoms[kind]) = atom;
    if (!pool->keeps_repeats)
        pf_index_add(&pool->index[kind], hash, number);
    return atom;
}

PF_INLINE const struct pf_text *find_text(struct pf_pool *pool, struct pf_slice bytes,
                                          uint64_t hash)
{
    struct pf_probe probe = pf_probe(&pool->index[PF_ATOM_TEXT], hash);
    for (const struct pf_text *text; (text = candidate(pool, PF_ATOM_TEXT, &probe));)
        if (pf_slice_equal(pf_text_slice(text), bytes))
            return text;
    return NULL;
}

static const struct pf_text *add_text(struct pf_pool *pool, struct pf_slice bytes, uint64_t hash)
{
    if (bytes.size > PF_TEXT_LIMIT)
        pf_fail("a text is longer than the limit of %d MiB", PF_TEXT_LIMIT >> 20);
    struct pf_text *text = add(pool, PF_ATOM_TEXT, hash, sizeof *text + bytes.size + 1);
    text->size = bytes.size;
    if (bytes.size)
        memcpy(text->bytes, bytes.bytes, bytes.size);
    text->bytes[bytes.size] = '\0';
    return text;
}

static const struct pf_text *valid_text(struct pf_pool *pool, struct pf_slice bytes, uint64_t hash)
{
    const struct pf_text *text = find_text(pool, bytes, hash);
    return text ? text : add_text(pool, bytes, hash);
}

const struct pf_text *pf_pool_text(struct pf_pool *pool, struct pf_slice bytes)
{
    uint64_t hash = pf_hash(bytes);
    const struct pf_text *text = find_text(pool, bytes, hash);
    if (PF_LIKELY(text))
        return text;
    if (pf_utf8_prefix(bytes) == bytes.size)
        return add_text(pool, bytes, hash);
    struct pf_buffer valid = {0};
    pf_append_utf8(&valid, bytes);
    text = valid_text(pool, pf_buffer_slice(&valid), pf_hash(pf_buffer_slice(&valid)));
    free(valid.bytes);
    return text;
}

const struct pf_text *pf_pool_format(struct pf_pool *pool, const char *format, ...)
{
    char *string;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&string, format, arguments);
    va_end(arguments);
    if (size < 0)
        pf_fail("out of memory");
    const struct pf_text *text = pf_pool_string(pool, string);
    free(string);
    return text;
}

const struct pf_text *pf_pool_find(struct pf_pool *pool, const struct pf_text *text)
{
    return find_text(pool, pf_text_slice(text), text->atom.hash);
}

const struct pf_path *pf_pool_own_path(struct pf_pool *pool, const struct pf_path *parent,
                                       const struct pf_text *name)
{
    uint64_t hash = pf_hash_mix(parent ? parent->atom.hash : 0, name->atom.hash);
    struct pf_probe probe = pf_probe(&pool->index[PF_ATOM_PATH], hash);
    for (const struct pf_path *path; (path = candidate(pool, PF_ATOM_PATH, &probe));)
        if (path->parent == parent && path->name == name)
            return path;
    if (parent && parent->depth + 1 >= PF_DEPTH_LIMIT)
        pf_fail_too_deep();
    struct pf_path *path = add(pool, PF_ATOM_PATH, hash, sizeof *path);
    *path = (struct pf_path){path->atom, parent, name, parent ? parent->depth + 1 : 0};
    return path;
}

const struct pf_path *pf_pool_path(struct pf_pool *pool, const struct pf_path *parent,
                                   const struct pf_text *name)
{
    return pf_pool_own_path(pool, parent ? pf_adopt_path(pool, parent) : NULL,
                            pf_adopt_text(pool, name));
}

static bool has_names(const struct pf_schema *schema, const struct pf_text *const *names,
                      size_t count)
{
    if (schema->count != count)
        return false;
    for (size_t i = 0; i < count; i++)
        if (!pf_text_equal(schema->names[i], names[i]))
            return false;
    return true;
}

const struct pf_schema *pf_pool_schema(struct pf_pool *pool, const struct pf_text *const *names,
                                       size_t count)
{
    if (!count)
        return &pf_no_fields;
    pf_limit_fields(count);
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++)
        hash = pf_hash_mix(hash, names[i]->atom.hash);
    struct pf_probe probe = pf_probe(&pool->index[PF_ATOM_SCHEMA], hash);
    for (const struct pf_schema *schema; (schema = candidate(pool, PF_ATOM_SCHEMA, &probe));)
        if (has_names(schema, names, count))
            return schema;
    struct pf_schema *schema =
        add(pool, PF_ATOM_SCHEMA, hash, sizeof *schema + count * sizeof(const struct pf_text *));
    schema->count = count;
    for (size_t i = 0; i < count; i++)
        schema->names[i] = pf_adopt_text(pool, names[i]);
    return schema;
}

const struct pf_schema *pf_pool_columns(struct pf_pool *pool, const char *names)
{
    PF_LIST(const struct pf_text *) texts = {0};
    for (struct pf_slice rest = pf_slice_of(names), name; pf_slice_split(&rest, ',', &name);)
        PF_PUSH(texts) = pf_pool_text(pool, name);
    const struct pf_schema *schema = pf_pool_schema(pool, texts.items, texts.count);
    free(texts.items);
    return schema;
}

static struct pf_id own_id(struct pf_pool *pool, struct pf_id id)
{
    return id.word ? (struct pf_id){.word = pf_adopt_text(pool, id.word)} : id;
}

static uint64_t hash_id(uint64_t hash, struct pf_id id)
{
    /* -1 and 2^64-1 have the same low word. */
    return pf_hash_mix(hash + (id.number < 0), id.word ? id.word->atom.hash : (uint64_t)id.number);
}

static bool same_track(const struct pf_track *a, const struct pf_track *b)
{
    return a->file == b->file && a->rank == b->rank && pf_id_same(a->pid, b->pid) &&
           pf_id_same(a->tid, b->tid) && a->origin == b->origin && a->is_nested == b->is_nested &&
           a->is_async == b->is_async && a->is_local == b->is_local &&
           a->rank_is_place == b->rank_is_place;
}

const struct pf_track *pf_pool_track(struct pf_pool *pool, const struct pf_track *track)
{
    struct pf_track own = *track;
    own.file = pf_adopt_text(pool, track->file);
    own.pid = own_id(pool, track->pid);
    own.tid = own_id(pool, track->tid);
    uint64_t hash = pf_hash_mix(own.file->atom.hash, (uint64_t)own.rank * 2 + own.is_async);
    hash = hash_id(hash_id(hash + own.is_local, own.pid), own.tid);
    struct pf_probe probe = pf_probe(&pool->index[PF_ATOM_TRACK], hash);
    for (const struct pf_track *known; (known = candidate(pool, PF_ATOM_TRACK, &probe));)
        if (same_track(known, &own))
            return known;
    struct pf_track *added = add(pool, PF_ATOM_TRACK, hash, sizeof *added);
    own.atom = added->atom;
    *added = own;
    return added;
}

static const void *remember(const struct pf_atom *original, const struct pf_atom *copy)
{
    ((struct pf_atom *)original)->twin = copy->serial;
    return copy;
}

static bool knows_path(const struct pf_pool *pool, const struct pf_path *path)
{
    size_t count = pool->atoms[PF_ATOM_PATH].count;
    return path->atom.twin - pool->base < count || pf_pool_number(pool, &path->atom) < count;
}

/* Works from the root down without recursion, as a path can be a million calls deep. */
static const struct pf_path *copy_path(struct pf_pool *pool, const struct pf_path *path)
{
    if (!path->parent || knows_path(pool, path->parent))
        return pf_pool_path(pool, path->parent, path->name);
    PF_LIST(const struct pf_path *) unknown = {0};
    for (; path && !knows_path(pool, path); path = path->parent)
        PF_PUSH(unknown) = path;
    while (unknown.count) {
        const struct pf_path *step = unknown.items[--unknown.count];
        path = remember(&step->atom, &pf_pool_path(pool, path, step->name)->atom);
    }
    free(unknown.items);
    return path;
}

const void *pf_adopt_foreign(struct pf_pool *pool, enum pf_atom_kind kind,
                             const struct pf_atom *atom)
{
    const void *original = atom;
    switch (kind) {
    case PF_ATOM_TEXT:
        return remember(atom, &valid_text(pool, pf_text_slice(original), atom->hash)->atom);
    case PF_ATOM_PATH:
        return remember(atom, &copy_path(pool, original)->atom);
    default:
        return remember(atom, &pf_pool_track(pool, original)->atom);
    }
}
