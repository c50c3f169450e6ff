#include "profile/overflow.h"

#include "profile/base64_varint.h"
#include "table/old_sorter.h"

struct pf_overflow {
    size_t key_count;
    struct pf_spool *spool;
    struct pf_sorter *sorter;
    struct pf_pool *callers; /* paths that are written as their numbers */
    size_t callers_budget;
    PF_LIST(const struct pf_text *) names;
    const struct pf_item *item;
};

struct pf_overflow *pf_overflow_new(size_t key_count, struct pf_spill spill)
{
    struct pf_overflow *overflow = PF_NEW(struct pf_overflow);
    overflow->key_count = key_count;
    overflow->callers = pf_pool_new();
    overflow->callers_budget = spill.memory / 3;
    spill.memory -= overflow->callers_budget;
    overflow->spool = pf_spool_new(spill);
    overflow->sorter = pf_sorter_new(overflow->spool, NULL);
    return overflow;
}

void pf_overflow_free(struct pf_overflow *overflow)
{
    pf_sorter_free(overflow->sorter);
    pf_spool_free(overflow->spool);
    pf_pool_free(overflow->callers);
    free(overflow->names.items);
    free(overflow);
}

static void append_text(struct pf_buffer *out, const struct pf_text *text)
{
    pf_append_digits(out, text->size);
    pf_append(out, pf_text_slice(text));
}

static const struct pf_text *take_text(struct pf_slice *bytes, struct pf_pool *pool)
{
    size_t size = (size_t)pf_take_digits(bytes);
    struct pf_slice text = {bytes->bytes, size};
    *bytes = pf_slice_from(*bytes, size);
    return pf_pool_text(pool, text);
}

/* The number of a kept caller, or -1, and then the names below it. */
static void append_path(struct pf_overflow *overflow, struct pf_buffer *out,
                        const struct pf_path *path)
{
    bool keeps_caller = path->depth > PF_KEPT_PATH_DEPTH ||
                        pf_pool_size(overflow->callers) < overflow->callers_budget;
    const struct pf_path *caller = keeps_caller ? path->parent : NULL;
    for (; path != caller; path = path->parent)
        PF_PUSH(overflow->names) = path->name;
    if (caller)
        caller = pf_adopt_path(overflow->callers, caller);
    pf_append_digits(out, caller ? (pf_int)pf_pool_number(overflow->callers, &caller->atom) : -1);
    pf_append_digits(out, overflow->names.count);
    while (overflow->names.count)
        append_text(out, overflow->names.items[--overflow->names.count]);
}

static const struct pf_path *take_path(const struct pf_overflow *overflow, struct pf_slice *bytes,
                                       struct pf_pool *pool)
{
    pf_int caller = pf_take_digits(bytes);
    const void *path = caller < 0 ? NULL : overflow->callers->atoms[PF_ATOM_PATH].items[caller];
    for (pf_int count = pf_take_digits(bytes); count--;)
        path = pf_pool_path(pool, path, take_text(bytes, pool));
    return path;
}

void pf_overflow_add(struct pf_overflow *overflow, uint64_t hash, const struct pf_value *keys,
                     const struct pf_stats *figures)
{
    struct pf_buffer *out = pf_sorter_begin(overflow->sorter);
    uint64_t family = hash;
    for (const struct pf_value *key = keys; key < keys + overflow->key_count; key++) {
        pf_append_digits(out, key->type);
        if (pf_is_text(*key))
            append_text(out, key->text);
        else if (key->type == PF_PATH)
            append_path(overflow, out, key->path);
        else if (key->type == PF_REAL)
            pf_append_real_digits(out, key->real);
        else if (key->type != PF_NONE)
            pf_append_digits(out, key->integer);
        /* Siblings come back together, so that their ancestors are made once. */
        if (key->type == PF_PATH && key->path->parent)
            family = key->path->parent->atom.hash;
    }
    pf_append_figures(out, figures);
    /* A small major lets the sorter count where it would compare. */
    pf_sorter_add(overflow->sorter, (struct pf_key){family >> 48, hash >> 24 & 0xffffff, 0});
}

bool pf_overflow_next(struct pf_overflow *overflow, bool *may_repeat)
{
    if (!overflow->item)
        pf_sorter_rewind(overflow->sorter, PF_READ_ONCE);
    uint64_t last = overflow->item ? overflow->item->key.middle : UINT64_MAX;
    overflow->item = pf_sorter_next(overflow->sorter);
    *may_repeat = overflow->item && overflow->item->key.middle == last;
    return overflow->item;
}

struct pf_slice pf_overflow_read(struct pf_overflow *overflow, struct pf_pool *pool,
                                 struct pf_value *keys)
{
    struct pf_slice bytes = overflow->item->payload;
    for (struct pf_value *key = keys; key < keys + overflow->key_count; key++) {
        key->type = (enum pf_type)pf_take_digits(&bytes);
        if (pf_is_text(*key))
            key->text = take_text(&bytes, pool);
        else if (key->type == PF_PATH)
            key->path = take_path(overflow, &bytes, pool);
        else if (key->type == PF_REAL)
            key->real = pf_take_real_digits(&bytes);
        else
            key->integer = key->type == PF_NONE ? 0 : pf_take_digits(&bytes);
    }
    return bytes;
}
