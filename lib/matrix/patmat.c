#include "matrix/patmat.h"

#include <math.h>

#include "base/text.h"
#include "matrix/ratio.h"

struct patmat {
    struct pf_consumer consumer;
    struct pf_sink *sink;
    bool has_heading;
};

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    static const char *const figures[] = {"min", "max", "mean", "stddev"};
    struct patmat *patmat = (struct patmat *)consumer;
    struct pf_buffer *out = &patmat->sink->buffer;
    if (record->kind != PF_ROW)
        return;
    struct pf_value node = pf_record_get(record, "node");
    if (node.type == PF_TEXT && pf_text_is(node.text, PF_ALL_NODES)) {
        patmat->has_heading = false;
        return;
    }
    if (!patmat->has_heading)
        pf_append_string(out, "On-node/total-node comms ratios:\n"
                              " min, max, mean, stddev\n"
                              "--------------------------------\n");
    patmat->has_heading = true;
    pf_append_string(out, "Node ");
    if (node.type == PF_TEXT)
        pf_append_printable(out, pf_text_slice(node.text));
    else
        pf_append_value(out, node);
    for (size_t i = 0; i < PF_COUNT(figures); i++) {
        struct pf_value figure = pf_record_get(record, figures[i]);
        pf_append_format(out, "%c %.6e", i ? ',' : ':', figure.type == PF_REAL ? figure.real : NAN);
    }
    pf_sink_write(patmat->sink, pf_slice_of("\n"));
}

struct pf_consumer *pf_patmat_open(struct pf_sink *sink)
{
    struct patmat *patmat = PF_NEW(struct patmat);
    *patmat = (struct patmat){.consumer = {.put = put, .close = pf_free_consumer}, .sink = sink};
    return &patmat->consumer;
}
