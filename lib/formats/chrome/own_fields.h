/* The fields that a record may have beside its args. */
#pragma once

#include "formats/chrome/token.h"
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
    PF_OWN_GROUP_SIZE,
    PF_OWN_CORRELATION,
    PF_OWN_REGION,
    PF_OWN_SHAPES,
    PF_OWN_FORWARD,
    PF_OWN_BACKWARD,
    PF_OWN_WAITER,
    PF_OWN_AWAITED_STREAM,
    PF_OWN_AWAITED_EVENT,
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
    struct pf_token tokens[PF_OWN_FIELDS]; /* in place of each value whose type is PF_TEXT */
};

static inline void pf_own_set(struct pf_own_fields *own, enum pf_own_field field,
                              struct pf_value value)
{
    own->present |= 1U << field;
    own->values[field] = value;
}

/* Sets nothing for a null. */
static inline void pf_own_set_token(struct pf_own_fields *own, enum pf_own_field field,
                                    const struct pf_token *token)
{
    if (pf_token_is_null(token))
        return;
    pf_own_set(own, field, pf_text(NULL));
    own->tokens[field] = *token;
}

static inline void pf_own_set_text(struct pf_own_fields *own, enum pf_own_field field,
                                   struct pf_slice text)
{
    pf_own_set_token(own, field,
                     &(struct pf_token){text.bytes, (uint32_t)text.size, PF_TOKEN_STRING, 0});
}

/* Sets nothing for NULL. */
static inline void pf_own_set_string(struct pf_own_fields *own, enum pf_own_field field,
                                     const char *string)
{
    if (string)
        pf_own_set_text(own, field, pf_slice_of(string));
}

static inline struct pf_value pf_own_get(const struct pf_own_fields *own, enum pf_own_field field)
{
    return own->present >> field & 1 ? own->values[field] : pf_none();
}
