/* The fields that a record may have beside its args. */
#pragma once

#include "record/value.h"

/* In the order that they take in a record. */
enum pf_own_field {
    PF_OWN_PHASE,
    PF_OWN_ID,
    PF_OWN_COUNT,
    PF_OWN_SUM,
    PF_OWN_MIN,
    PF_OWN_MAX,
    PF_OWN_AFTER_ARGS,
    PF_OWN_DEVICE = PF_OWN_AFTER_ARGS,
    PF_OWN_CLASS,
    PF_OWN_BYTES,
    PF_OWN_COLLECTIVE,
    PF_OWN_QUEUES,
    PF_OWN_GROUP,
    PF_OWN_SEQUENCE,
    PF_OWN_CORRELATION,
    PF_OWN_ID_SCOPE,
    PF_OWN_BINDS_NEXT,
    PF_OWN_BIND_ID,
    PF_OWN_FLOW_IN,
    PF_OWN_FLOW_OUT,
    PF_OWN_FLOW_SCOPE,
    PF_OWN_INSTANT_SCOPE,
    PF_OWN_FIELDS,
};

struct pf_own_fields {
    uint32_t present; /* a bit for each field; the values of the others mean nothing */
    struct pf_value values[PF_OWN_FIELDS];
};

static inline void pf_own_set(struct pf_own_fields *own, enum pf_own_field field,
                              struct pf_value value)
{
    own->present |= 1U << field;
    own->values[field] = value;
}

static inline struct pf_value pf_own_get(const struct pf_own_fields *own, enum pf_own_field field)
{
    return own->present >> field & 1 ? own->values[field] : pf_none();
}
