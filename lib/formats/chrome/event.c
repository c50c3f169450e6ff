#include "formats/chrome/event.h"

#include "base/varint.h"

static const char null_text[4 + PF_SLACK] = "null";
const struct pf_token pf_null_token = {null_text, 4, PF_TOKEN_JSON, 0};

const struct pf_token *pf_event_arg(const struct pf_event *event, const char *key)
{
    for (size_t i = 0; i < event->key_list->arg_count; i++)
        if (pf_slice_is(event->key_list->args[i].key, key))
            return &event->tokens[event->key_list->args[i].place];
    return &pf_null_token;
}

struct pf_token pf_event_id(const struct pf_event *event, bool *is_local)
{
    const struct pf_token *id2 = pf_event_member(event, PF_ROLE_ID2);
    struct pf_slice text = pf_token_slice(id2);
    bool is_object = id2->type == PF_TOKEN_JSON && text.bytes[0] == '{';
    *is_local = is_object && pf_slice_starts(text, "{\"local\":");
    if (!*is_local && !(is_object && pf_slice_starts(text, "{\"global\":")))
        return pf_token_is_null(id2) ? *pf_event_member(event, PF_ROLE_ID) : *id2;
    const char *start = strchr(text.bytes, ':') + 1;
    uint32_t size = (uint32_t)(text.bytes + text.size - 1 - start);
    if (*start == '"')
        return (struct pf_token){start + 1, size - 2, PF_TOKEN_STRING, 0};
    return (struct pf_token){start, size, pf_number_size(start) ? PF_TOKEN_NUMBER : PF_TOKEN_STRING,
                             0};
}

enum pf_role pf_role_of(struct pf_slice key)
{
    static const char *const keys[PF_ROLES] = {"ph",  "name",    "cat",     "pid",     "tid", "ts",
                                               "dur", "id",      "scope",   "open",    "id2", "bp",
                                               "s",   "bind_id", "flow_in", "flow_out"};
    enum pf_role role = 0;
    while (role < PF_ROLES && !pf_slice_is(key, keys[role]))
        role++;
    return role;
}

void pf_append_key(struct pf_buffer *keys, struct pf_slice key, bool is_arg)
{
    pf_append_varint(keys, key.size << 1 | is_arg);
    pf_append(keys, key);
}

static struct pf_slice take_key(struct pf_slice *keys, bool *is_arg)
{
    uint64_t header = pf_take_varint(keys);
    struct pf_slice key = {keys->bytes, header >> 1};
    *keys = pf_slice_from(*keys, key.size);
    *is_arg = header & 1;
    return key;
}

static struct pf_arg *arg_named(struct pf_key_list *key_list, struct pf_index *seen,
                                struct pf_slice key)
{
    for (struct pf_probe probe = pf_probe(seen, pf_hash(key)); pf_probe_next(&probe);)
        if (pf_slice_equal(key_list->args[probe.item].key, key))
            return &key_list->args[probe.item];
    pf_index_add(seen, pf_hash(key), key_list->arg_count);
    return &key_list->args[key_list->arg_count++];
}

static struct pf_key_list *new_key_list(struct pf_arena *arena, struct pf_slice keys)
{
    struct pf_key_list *key_list = pf_arena_take(arena, sizeof *key_list);
    struct pf_index seen = {0};
    bool is_arg;
    keys = pf_arena_copy(arena, keys);
    *key_list = (struct pf_key_list){.keys = keys, .count = 1, .arena = arena};
    for (struct pf_slice rest = keys; rest.size; take_key(&rest, &is_arg))
        key_list->count++;
    key_list->args = pf_arena_take(arena, key_list->count * sizeof *key_list->args);
    for (size_t place = 1; place < key_list->count; place++) {
        struct pf_slice key = take_key(&keys, &is_arg);
        if (is_arg)
            *arg_named(key_list, &seen, key) = (struct pf_arg){key, place};
        else if (pf_role_of(key) < PF_ROLES)
            key_list->places[pf_role_of(key)] = (uint32_t)place;
    }
    free(seen.slots);
    return key_list;
}

struct pf_key_list *pf_key_list_of(struct pf_key_lists *key_lists, struct pf_arena *arena,
                                   struct pf_slice keys)
{
    uint64_t hash = pf_hash(keys);
    for (struct pf_probe probe = pf_probe(&key_lists->index, hash); pf_probe_next(&probe);)
        if (pf_slice_equal(key_lists->list.items[probe.item]->keys, keys))
            return key_lists->list.items[probe.item];
    pf_index_add(&key_lists->index, hash, key_lists->list.count);
    return PF_PUSH(key_lists->list) = new_key_list(arena, keys);
}

void pf_key_lists_release(struct pf_key_lists *key_lists)
{
    free(key_lists->list.items);
    free(key_lists->index.slots);
    *key_lists = (struct pf_key_lists){0};
}
