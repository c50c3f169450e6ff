#include "query/sort.h"

#include "model/mark.h"

struct stream_sorter {
    struct pf_consumer consumer, *ordering;
    const struct pf_order *order;
    bool is_loose;
};

void pf_order_parse(struct pf_order *order, const char *keys, bool reverse)
{
    struct pf_fields fields = pf_fields_parse(keys);
    for (size_t i = 0; i < fields.count; i++) {
        struct pf_slice name = pf_slice_of(fields.items[i].name);
        bool has_minus = pf_slice_starts(name, "-");
        pf_order_add(order, pf_slice_from(name, has_minus), has_minus != reverse);
    }
    pf_fields_release(&fields);
}

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct stream_sorter *sorter = (struct stream_sorter *)consumer;
    if (PF_UNLIKELY(!sorter->is_loose) && pf_is_event(record)) {
        pf_put_loose_mark(sorter->ordering, "sorted by pf-sort");
        sorter->is_loose = true;
    }
    pf_put(sorter->ordering, record);
}

static void close_sorter(struct pf_consumer *consumer)
{
    struct stream_sorter *sorter = (struct stream_sorter *)consumer;
    for (size_t i = 0; i < sorter->order->keys.count; i++)
        pf_field_require(&sorter->order->keys.items[i].field);
    pf_close(sorter->ordering);
    free(sorter);
}

struct pf_consumer *pf_stream_sorter_open(struct pf_order *order, struct pf_spill spill,
                                          struct pf_consumer *out)
{
    struct stream_sorter *sorter = PF_NEW(struct stream_sorter);
    *sorter = (struct stream_sorter){.consumer = {put, close_sorter},
                                     .ordering = pf_ordering_open(order, spill, out),
                                     .order = order};
    return &sorter->consumer;
}
