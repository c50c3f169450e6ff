#include "record/record.h"

const char *pf_kind_name(enum pf_kind kind)
{
    static const char *const names[PF_KINDS] = {"span",    "begin", "end",   "instant",
                                                "counter", "flow",  "tally", "range",
                                                "meta",    "row",   "mark"};
    return names[kind];
}

struct pf_value pf_record_get(const struct pf_record *record, const char *name)
{
    ptrdiff_t place = pf_schema_find(record->schema, pf_slice_of(name));
    return place < 0 ? pf_none() : record->values[place];
}

const char *pf_record_string(const struct pf_record *record, const char *name)
{
    struct pf_value value = pf_record_get(record, name);
    return value.type == PF_TEXT ? value.text->bytes : "";
}

void pf_free_consumer(struct pf_consumer *self)
{
    free(self);
}

static void relay_batch(struct pf_consumer *self, struct pf_batch *batch)
{
    struct pf_consumer *next = ((struct pf_batch_relay *)self)->next;
    next->put_batch(next, batch);
}

static void relay_preparing(const struct pf_consumer *self, struct pf_batch *batch)
{
    const struct pf_consumer *next = ((const struct pf_batch_relay *)self)->next;
    next->prepare(next, batch);
}

void pf_relay_batches(struct pf_batch_relay *relay, struct pf_consumer *next)
{
    relay->next = next;
    relay->consumer.put_batch = next->put_batch ? relay_batch : NULL;
    relay->consumer.prepare = next->prepare ? relay_preparing : NULL;
}
