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

void pf_free_consumer(struct pf_consumer *self)
{
    free(self);
}
