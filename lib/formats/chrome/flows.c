#include "formats/chrome/flows.h"

/* An id's starts sort first, so that its other events find the question settled. */
void pf_flows_add(struct pf_table *flows, const struct pf_flow *flow)
{
    struct pf_table_key key = {(int64_t)flow->hash, !flow->is_start, (int64_t)flow->file, flow->id};
    pf_table_add(flows, key, flow->event, NULL);
}

void pf_flows_drain(struct pf_table *flows, pf_flow_visitor *visit, void *context)
{
    uint64_t first_file = 0;
    bool is_reused = false;
    pf_table_rewind(flows, PF_TABLE_READ_ONCE);
    for (const struct pf_table_row *row; (row = pf_table_next(flows));) {
        struct pf_flow flow = {row->payload, row->key.text, .file = (uint64_t)row->key.minor,
                               .is_start = !row->key.middle};
        if (!row->shared) {
            first_file = flow.file;
            is_reused = false;
        }
        is_reused |= flow.is_start && flow.file != first_file;
        visit(context, &flow, is_reused && flow.file != first_file);
    }
}
