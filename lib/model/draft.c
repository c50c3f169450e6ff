#include "model/draft.h"

enum { POOL_BUDGET = 1 << 20 };

void pf_draft_start(struct pf_draft *draft)
{
    if (!draft->pool)
        draft->pool = pf_pool_new();
    if (pf_pool_size(draft->pool) > POOL_BUDGET)
        pf_pool_clear(draft->pool);
    draft->names.count = draft->values.count = 0;
}

void pf_draft_release(struct pf_draft *draft)
{
    if (draft->pool)
        pf_pool_free(draft->pool);
    free(draft->names.items);
    free(draft->values.items);
}

/* Looks for a field to replace among the first `searched`. */
static void put(struct pf_draft *draft, size_t searched, const struct pf_text *name,
                struct pf_value value)
{
    for (size_t i = 0; i < searched; i++) {
        if (pf_text_equal(draft->names.items[i], name)) {
            draft->values.items[i] = value;
            return;
        }
    }
    PF_PUSH(draft->names) = name;
    PF_PUSH(draft->values) = value;
}

void pf_draft_put(struct pf_draft *draft, const struct pf_text *name, struct pf_value value)
{
    put(draft, draft->names.count, name, value);
}

void pf_draft_set(struct pf_draft *draft, const char *name, struct pf_value value)
{
    pf_draft_put(draft, pf_pool_string(draft->pool, name), value);
}

void pf_draft_set_string(struct pf_draft *draft, const char *name, const char *string)
{
    pf_draft_set(draft, name, pf_text(pf_pool_string(draft->pool, string)));
}

void pf_draft_merge(struct pf_draft *draft, const struct pf_record *record)
{
    size_t before = draft->names.count;
    for (size_t i = 0; i < record->shape->count; i++)
        put(draft, before, record->shape->names[i], record->values[i]);
}

void pf_draft_finish(struct pf_draft *draft, struct pf_record *record)
{
    record->shape = pf_pool_shape(draft->pool, draft->names.items, draft->names.count);
    record->values = draft->values.items;
}
