#include "profile/collate.h"

#include "table/order.h"

enum { POOL_SIZE = 1 << 20 };

struct pf_collator {
    struct pf_consumer sorted, *ordering;
    struct pf_order order;
    size_t key_size, member_size;
    pf_members_visitor *visit;
    void *context;
    struct pf_pool *names, *pool;
    size_t first_size; /* of `pool`, when it held only one key */
    const struct pf_schema *schema;
    PF_LIST(struct pf_value) held; /* one key, and its members so far */
    struct pf_value *row;          /* a key and a member, and then the types of the key */
};

static void visit_held(struct pf_collator *collator)
{
    const struct pf_value *key = collator->held.items;
    if (collator->held.count)
        collator->visit(collator->context, key, key + collator->key_size,
                        (collator->held.count - collator->key_size) / collator->member_size);
    collator->held.count = 0;
    /* The next key may be as costly to intern as the first was: a path brings all its callers. */
    size_t size = pf_pool_size(collator->pool);
    if (!collator->first_size)
        collator->first_size = size;
    if (size > POOL_SIZE + 2 * collator->first_size) {
        pf_pool_clear(collator->pool);
        collator->first_size = 0;
    }
}

static void take_sorted(struct pf_consumer *consumer, const struct pf_record *row)
{
    struct pf_collator *collator = (struct pf_collator *)consumer;
    for (size_t i = 0; i < collator->key_size && collator->held.count; i++)
        if (!pf_value_same(collator->held.items[i], pf_adopt_value(collator->pool, row->values[i])))
            visit_held(collator);
    for (size_t i = collator->held.count ? collator->key_size : 0; i + 1 < row->schema->count; i++)
        PF_PUSH(collator->held) = pf_adopt_value(collator->pool, row->values[i]);
}

struct pf_collator *pf_collator_new(size_t key_size, size_t member_size, struct pf_spill spill,
                                    pf_members_visitor *visit, void *context)
{
    struct pf_collator *collator = PF_NEW(struct pf_collator);
    *collator = (struct pf_collator){.sorted.put = take_sorted,
                                     .key_size = key_size,
                                     .member_size = member_size,
                                     .visit = visit,
                                     .context = context,
                                     .names = pf_pool_new(),
                                     .pool = pf_pool_new()};
    struct pf_buffer names = {0};
    size_t types = key_size + member_size;
    for (size_t i = 0; i <= types; i++)
        pf_append_format(&names, "%s%zu", i ? "," : "", i);
    collator->schema = pf_pool_columns(collator->names, pf_buffer_string(&names));
    free(names.bytes);
    collator->row = pf_allocate(types + 1, sizeof *collator->row);
    for (size_t i = 0; i < types; i++) {
        if (i == key_size) /* the text "true" and the JSON true sort alike, yet are two keys */
            pf_order_add(&collator->order, pf_text_slice(collator->schema->names[types]), false);
        pf_order_add(&collator->order, pf_text_slice(collator->schema->names[i]), false);
    }
    collator->ordering = pf_ordering_open(&collator->order, spill, &collator->sorted);
    return collator;
}

void pf_collator_add(struct pf_collator *collator, const struct pf_value *values)
{
    size_t size = collator->key_size + collator->member_size;
    uint64_t types = 0;
    for (size_t i = 0; i < collator->key_size; i++)
        types = 2 * types + (values[i].type == PF_JSON);
    memcpy(collator->row, values, size * sizeof *values);
    collator->row[size] = pf_integer(types);
    struct pf_record row = pf_row(collator->schema, collator->row);
    pf_put(collator->ordering, &row);
}

void pf_collator_close(struct pf_collator *collator)
{
    pf_close(collator->ordering);
    visit_held(collator);
    pf_order_release(&collator->order);
    pf_pool_free(collator->names);
    pf_pool_free(collator->pool);
    free(collator->held.items);
    free(collator->row);
    free(collator);
}
