/* An event that is sound JSON: its values, and a key list that says which is which. */
#pragma once

#include "base/hash.h"
#include "formats/chrome/token.h"

enum pf_role {
    PF_ROLE_PH,
    PF_ROLE_NAME,
    PF_ROLE_CAT,
    PF_ROLE_PID,
    PF_ROLE_TID,
    PF_ROLE_TS,
    PF_ROLE_DUR,
    PF_ROLE_ID,
    PF_ROLE_SCOPE,
    PF_ROLE_OPEN, /* pf's own export has it on the end that it gave to an open span */
    PF_ROLE_ID2,
    /* These are only kept, for an export. */
    PF_ROLE_BP,
    PF_ROLE_S,
    PF_ROLE_BIND_ID,
    PF_ROLE_FLOW_IN,
    PF_ROLE_FLOW_OUT,
    PF_ROLES, /* a member that pf does not use */
};

struct pf_arg {
    struct pf_slice key;
    size_t place;
};

/* Shared by the events that have the same keys in the same order. Of a repeated key, the last
 * counts. */
struct pf_key_list {
    struct pf_slice keys;
    size_t count; /* of the tokens. The first is a null, which stands for each absent member. */
    uint32_t places[PF_ROLES]; /* among the tokens */
    struct pf_arg *args;
    size_t arg_count;
    struct pf_arena *arena;           /* where it lives */
    struct pf_arg_plan *plan;         /* what args.c has worked out from it */
    const struct pf_dialect *dialect; /* one that these keys are known not to change */
};

enum { PF_HEAD_VALUES = 5 }; /* a ph may be among them */

/* The bytes from an event's name, category, pid and tid up to its ts: see layout.h. */
struct pf_head {
    /* The transcriber's cache: the ids of that label and thread in the batch of this number. */
    uint64_t batch;
    struct pf_known_label *known;
    uint32_t label, thread;
    bool is_routine;

    uint32_t size;
    struct pf_layout_step *first, *next;
    struct pf_token tokens[PF_HEAD_VALUES];
    char bytes[];
};

struct pf_event {
    struct pf_key_list *key_list;
    const struct pf_token *tokens;
    struct pf_slice text;
    struct pf_head *head; /* may be NULL */
};

static inline bool pf_event_has(const struct pf_event *event, enum pf_role role)
{
    return event->key_list->places[role];
}

extern const struct pf_token pf_null_token;

static inline const struct pf_token *pf_event_member(const struct pf_event *event,
                                                     enum pf_role role)
{
    return &event->tokens[event->key_list->places[role]];
}

/* Empty for null. */
PF_INLINE struct pf_slice pf_member_text(const struct pf_event *event, enum pf_role role)
{
    const struct pf_token *token = pf_event_member(event, role);
    return (struct pf_slice){token->bytes, PF_UNLIKELY(pf_token_is_null(token)) ? 0 : token->size};
}

const struct pf_token *pf_event_arg(const struct pf_event *event, const char *key);

/* The id, which may come as "id2":{"local":ID} or "id2":{"global":ID}. Null if there is none. */
struct pf_token pf_event_id(const struct pf_event *event, bool *is_local);

enum pf_role pf_role_of(struct pf_slice key);

/* The key lists met so far. Zeroed is empty. */
struct pf_key_lists {
    PF_LIST(struct pf_key_list *) list;
    struct pf_index index;
};

/* Adds one member's key to the list that pf_key_list_of() takes. */
void pf_append_key(struct pf_buffer *keys, struct pf_slice key, bool is_arg);
struct pf_key_list *pf_key_list_of(struct pf_key_lists *key_lists, struct pf_arena *arena,
                                   struct pf_slice keys);
void pf_key_lists_release(struct pf_key_lists *key_lists);
