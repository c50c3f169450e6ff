/* What records refer to: texts, call paths, field lists and tracks. These atoms are immutable and
 * live in a pool (pool.h). Within one pool equal atoms are one object; across pools, compare them
 * with the functions here. */
#pragma once

#include "base/buffer.h"

/* Stated in docs/limits.md. */
enum {
    PF_TEXT_LIMIT = 64 << 20,
    PF_DEPTH_LIMIT = 1000000,
    PF_FIELD_LIMIT = 65536,
    PF_RANK_LIMIT = INT32_MAX,
};

enum pf_atom_kind { PF_ATOM_TEXT, PF_ATOM_PATH, PF_ATOM_SCHEMA, PF_ATOM_TRACK, PF_ATOM_KINDS };

/* A pool numbers its atoms upward from a base, and takes a new base whenever it is cleared. So a
 * serial less the base tells whether the atom is in the pool, and a stale one never matches. */
struct pf_atom {
    uint64_t hash;   /* of the content */
    uint64_t serial; /* its number in its pool: unique among atoms of its kind, so fit for a memo */
    uint64_t twin;   /* the serial of its copy in the pool that last adopted it */
};

enum { PF_ATOMS_PER_BASE = 1 << 28 };

uint64_t pf_new_atom_base(void);

/* Valid UTF-8. Terminated, though it may hold a zero byte too. */
struct pf_text {
    struct pf_atom atom;
    size_t size;
    char bytes[];
};

struct pf_path {
    struct pf_atom atom;
    const struct pf_path *parent; /* NULL at a root */
    const struct pf_text *name;
    size_t depth; /* 0 at a root */
};

/* The names of a record's own fields. */
struct pf_schema {
    struct pf_atom atom;
    size_t count;
    const struct pf_text *names[];
};

/* A pid or tid: a word, or else a number. */
struct pf_id {
    const struct pf_text *word;
    pf_int number;
};

/* Numbers come before words, and those in their natural order. */
static inline int pf_id_compare(struct pf_id a, struct pf_id b)
{
    if (a.word && b.word)
        return strverscmp(a.word->bytes, b.word->bytes);
    return a.word || b.word ? PF_COMPARE(!b.word, !a.word) : PF_COMPARE(a.number, b.number);
}

/* For two ids of one pool. */
static inline bool pf_id_same(struct pf_id a, struct pf_id b)
{
    return a.word == b.word && a.number == b.number;
}

struct pf_track {
    struct pf_atom atom;
    const struct pf_text *file;
    int64_t rank;
    struct pf_id pid, tid;
    int64_t origin;     /* the first time in the file, on a nested track */
    bool is_nested;     /* pf-nest has seen it */
    bool is_async;      /* its tid is the word CATEGORY:ID or CATEGORY:ID:SCOPE */
    bool is_local;      /* an async id that means something only within its process */
    bool rank_is_place; /* nothing gave a rank, so a report that blames it should name the file */
};

static inline struct pf_slice pf_text_slice(const struct pf_text *text)
{
    return (struct pf_slice){text->bytes, text->size};
}

static inline bool pf_text_is(const struct pf_text *text, const char *string)
{
    return pf_slice_is(pf_text_slice(text), string);
}

static inline bool pf_text_equal(const struct pf_text *a, const struct pf_text *b)
{
    return a == b ||
           (a->atom.hash == b->atom.hash && pf_slice_equal(pf_text_slice(a), pf_text_slice(b)));
}

/* The names from the root down, joined by semicolons. */
void pf_append_path(struct pf_buffer *buffer, const struct pf_path *path);

_Noreturn void pf_fail_too_deep(void);

/* Fails if a record may not have so many. */
void pf_limit_fields(size_t count);

/* The place of a field, or -1. */
ptrdiff_t pf_schema_find(const struct pf_schema *schema, struct pf_slice name);

/* The schema with no fields. It belongs to every pool. */
extern const struct pf_schema pf_no_fields;
