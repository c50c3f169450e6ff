#include "import/trace/event.h"

#include "base/varint.h"

static const char null_text[4 + PF_SLACK] = "null";
const struct pf_token pf_null_token = {null_text, 4, PF_TOKEN_JSON, 0};

const struct pf_token *pf_event_arg(const struct pf_event *event, const char *key)
{
    for (size_t i = 0; i < event->outline->arg_count; i++)
        if (pf_slice_is(event->outline->args[i].key, key))
            return &event->tokens[event->outline->args[i].place];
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

static struct pf_arg *arg_named(struct pf_outline *outline, struct pf_index *seen,
                                struct pf_slice key)
{
    for (struct pf_probe probe = pf_probe(seen, pf_hash(key)); pf_probe_next(&probe);)
        if (pf_slice_equal(outline->args[probe.item].key, key))
            return &outline->args[probe.item];
    pf_index_add(seen, pf_hash(key), outline->arg_count);
    return &outline->args[outline->arg_count++];
}

static struct pf_outline *new_outline(struct pf_arena *arena, struct pf_slice keys)
{
    struct pf_outline *outline = pf_arena_take(arena, sizeof *outline);
    struct pf_index seen = {0};
    bool is_arg;
    keys = pf_arena_copy(arena, keys);
    *outline = (struct pf_outline){.keys = keys, .count = 1, .arena = arena};
    for (struct pf_slice rest = keys; rest.size; take_key(&rest, &is_arg))
        outline->count++;
    outline->args = pf_arena_take(arena, outline->count * sizeof *outline->args);
    for (size_t place = 1; place < outline->count; place++) {
        struct pf_slice key = take_key(&keys, &is_arg);
        if (is_arg)
            *arg_named(outline, &seen, key) = (struct pf_arg){key, place};
        else if (pf_role_of(key) < PF_ROLES)
            outline->places[pf_role_of(key)] = (uint32_t)place;
    }
    free(seen.slots);
    return outline;
}

struct pf_outline *pf_outline_of(struct pf_outlines *outlines, struct pf_arena *arena,
                                 struct pf_slice keys)
{
    uint64_t hash = pf_hash(keys);
    for (struct pf_probe probe = pf_probe(&outlines->index, hash); pf_probe_next(&probe);)
        if (pf_slice_equal(outlines->list.items[probe.item]->keys, keys))
            return outlines->list.items[probe.item];
    pf_index_add(&outlines->index, hash, outlines->list.count);
    return PF_PUSH(outlines->list) = new_outline(arena, keys);
}

void pf_outlines_release(struct pf_outlines *outlines)
{
    free(outlines->list.items);
    free(outlines->index.slots);
    *outlines = (struct pf_outlines){0};
}
