#include "formats/chrome/flows.h"

#include "base/varint.h"

struct pf_flows pf_flows_new(struct pf_spill spill)
{
    struct pf_spool *spool = pf_spool_new(spill);
    return (struct pf_flows){spool, pf_sorter_new(spool, NULL)};
}

/* An id's starts sort first, so that its other events find the question settled. */
void pf_flows_add(struct pf_flows *flows, const struct pf_flow *flow)
{
    struct pf_buffer *payload = pf_sorter_begin(flows->sorter);
    pf_append_varint(payload, flow->id.size);
    pf_append(payload, flow->id);
    pf_append(payload, flow->event);
    pf_sorter_add(flows->sorter, (struct pf_key){flow->hash, !flow->is_start, flow->file});
}

static struct pf_flow decode(struct pf_item item)
{
    size_t id_size = pf_take_varint(&item.payload);
    return (struct pf_flow){.event = pf_slice_from(item.payload, id_size),
                            .id = {item.payload.bytes, id_size},
                            .hash = item.key.major,
                            .file = item.key.minor,
                            .is_start = !item.key.middle};
}

void pf_flows_drain(struct pf_flows *flows, pf_flow_visitor *visit, void *context)
{
    pf_sorter_rewind(flows->sorter, PF_READ_ONCE);
    for (const struct pf_item *item; (item = pf_sorter_peek(flows->sorter));) {
        struct pf_flow first = decode(*item);
        bool is_reused = false;
        while ((item = pf_sorter_peek(flows->sorter)) && item->key.major == first.hash) {
            struct pf_flow flow = decode(*pf_sorter_next(flows->sorter));
            is_reused |= flow.is_start && flow.file != first.file;
            visit(context, &flow, is_reused && flow.file != first.file);
        }
    }
    pf_sorter_free(flows->sorter);
    pf_spool_free(flows->spool);
}
