#include "expr/sort.h"

#include "record/thinned.h"

struct stream_sorter {
    struct pf_consumer consumer, *ordering, *out;
    struct pf_consumer sorted; /* between `ordering` and `out` */
    size_t held_calls;         /* in the end, those that --top dropped */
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
        pf_put_simple_mark(sorter->ordering, PF_MARK_LOOSE, "sorted by pf-sort");
        sorter->is_loose = true;
    }
    sorter->held_calls += sorter->order->top && pf_is_call(record);
    pf_put(sorter->ordering, record);
}

static void put_sorted(struct pf_consumer *sorted, const struct pf_record *record)
{
    struct stream_sorter *sorter = PF_OWNER(struct stream_sorter, sorted, sorted);
    sorter->held_calls -= pf_is_call(record);
    pf_put(sorter->out, record);
}

static void close_sorter(struct pf_consumer *consumer)
{
    struct stream_sorter *sorter = (struct stream_sorter *)consumer;
    for (size_t i = 0; i < sorter->order->keys.count; i++)
        pf_field_require(&sorter->order->keys.items[i].field);
    pf_close(sorter->ordering);
    if (sorter->held_calls)
        pf_put_thinned_mark(sorter->out, "pf-sort --top");
    free(sorter);
}

struct pf_consumer *pf_stream_sorter_open(struct pf_order *order, struct pf_spill spill,
                                          struct pf_consumer *out)
{
    struct stream_sorter *sorter = PF_NEW(struct stream_sorter);
    *sorter = (struct stream_sorter){.consumer = {.put = put, .close = close_sorter},
                                     .out = out,
                                     .sorted.put = put_sorted,
                                     .order = order};
    sorter->ordering = pf_ordering_open(order, spill, order->top ? &sorter->sorted : out);
    return &sorter->consumer;
}
