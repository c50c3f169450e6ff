/* The owner of atoms. A record is borrowed, atoms and all: to keep an atom, adopt it into a pool
 * of your own. After the first time that costs one comparison, and the copy has a small dense
 * number (pf_pool_number), fit to index an array. Not for use by two threads at once. */
#pragma once

#include "base/error.h"
#include "base/hash.h"
#include "record/atom.h"

struct pf_pool {
    uint64_t base;
    PF_LIST(struct pf_atom *) atoms[PF_ATOM_KINDS];
    bool keeps_repeats; /* never looks for an equal atom: for a reader, whose writer has */
    struct pf_index index[PF_ATOM_KINDS];
    struct pf_arena arena;
};

struct pf_pool *pf_pool_new(void);
/* `pool` may be NULL. */
void pf_pool_free(struct pf_pool *pool);
/* Ends the life of every atom in the pool. */
void pf_pool_clear(struct pf_pool *pool);

/* Bytes in use, to hold against a budget. */
static inline size_t pf_pool_size(const struct pf_pool *pool)
{
    /* An atom's places in the list and in the index take at most as much as the smallest atom. */
    return 2 * pool->arena.size;
}

/* For a parent and a name that are of this pool. */
const struct pf_path *pf_pool_own_path(struct pf_pool *pool, const struct pf_path *parent,
                                       const struct pf_text *name);

/* Each of these adopts the atoms that it is given. */
const struct pf_text *pf_pool_text(struct pf_pool *pool, struct pf_slice bytes);
const struct pf_path *pf_pool_path(struct pf_pool *pool, const struct pf_path *parent,
                                   const struct pf_text *name);
const struct pf_schema *pf_pool_schema(struct pf_pool *pool, const struct pf_text *const *names,
                                       size_t count);
/* Copies `track`, whose `atom` member is ignored. */
const struct pf_track *pf_pool_track(struct pf_pool *pool, const struct pf_track *track);

static inline const struct pf_text *pf_pool_string(struct pf_pool *pool, const char *string)
{
    return pf_pool_text(pool, pf_slice_of(string));
}

PF_PRINTF(2, 3) const struct pf_text *pf_pool_format(struct pf_pool *pool, const char *format, ...);

/* The pool's copy of a text, if it has one; else NULL. */
const struct pf_text *pf_pool_find(struct pf_pool *pool, const struct pf_text *text);

/* The schema of "src,dst,value". */
const struct pf_schema *pf_pool_columns(struct pf_pool *pool, const char *names);

/* The place of one of the pool's atoms among those of its kind, from 0 in order of arrival. */
static inline size_t pf_pool_number(const struct pf_pool *pool, const struct pf_atom *atom)
{
    return atom->serial - pool->base;
}

const void *pf_adopt_foreign(struct pf_pool *pool, enum pf_atom_kind kind,
                             const struct pf_atom *atom);

PF_INLINE const void *pf_adopt(struct pf_pool *pool, enum pf_atom_kind kind,
                               const struct pf_atom *atom)
{
    if (PF_LIKELY(atom->twin - pool->base < pool->atoms[kind].count))
        return pool->atoms[kind].items[atom->twin - pool->base];
    if (pf_pool_number(pool, atom) < pool->atoms[kind].count)
        return atom;
    return pf_adopt_foreign(pool, kind, atom);
}

static inline const struct pf_text *pf_adopt_text(struct pf_pool *pool, const struct pf_text *text)
{
    return pf_adopt(pool, PF_ATOM_TEXT, &text->atom);
}

static inline const struct pf_path *pf_adopt_path(struct pf_pool *pool, const struct pf_path *path)
{
    return pf_adopt(pool, PF_ATOM_PATH, &path->atom);
}

static inline const struct pf_track *pf_adopt_track(struct pf_pool *pool,
                                                    const struct pf_track *track)
{
    return pf_adopt(pool, PF_ATOM_TRACK, &track->atom);
}
