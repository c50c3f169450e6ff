#include "formats/chrome/layout.h"

enum {
    BRANCH_LIMIT = 48, /* past it, the keys are data, and trying them all costs more than yajl */
};

enum slot { STRING, NUMBER, NESTED, END };

/* A value that is among the fixed bytes. */
struct constant {
    struct pf_token token;
    size_t place;
};

struct ending {
    struct pf_key_list *key_list;
    size_t count;
    struct constant constants[];
};

/* Fixed bytes, and then a value. The bytes include the value's opening quote or bracket. */
struct pf_layout_step {
    union {
        struct pf_layout_step *next;
        struct ending *ending; /* at the END */
    };
    struct pf_layout_step *alternative;
    uint32_t size;
    uint32_t last_vector;  /* the offset of the last */
    uint32_t unused_bytes; /* of that vector, as bits */
    uint16_t slot, place;
    char bytes[];
};

static struct pf_layout_step *step_for(struct pf_layout_step **link, struct pf_arena *arena,
                                       struct pf_slice bytes, enum slot slot)
{
    size_t branches = 0;
    for (; *link; link = &(*link)->alternative, branches++)
        if ((*link)->slot == slot &&
            pf_slice_equal((struct pf_slice){(*link)->bytes, (*link)->size}, bytes))
            return *link;
    if (branches == BRANCH_LIMIT)
        return NULL;
    size_t last_vector = (bytes.size - 1) / PF_VECTOR_SIZE * PF_VECTOR_SIZE;
    struct pf_layout_step *step = pf_arena_take(arena, sizeof *step + last_vector + PF_VECTOR_SIZE);
    *step = (struct pf_layout_step){.size = (uint32_t)bytes.size,
                                    .last_vector = (uint32_t)last_vector,
                                    .unused_bytes = (uint16_t)(~0U << (bytes.size - last_vector)),
                                    .slot = (uint16_t)slot};
    memcpy(step->bytes, bytes.bytes, last_vector + PF_VECTOR_SIZE);
    return *link = step;
}

static enum slot slot_of(const struct pf_token *token)
{
    return token->type == PF_TOKEN_STRING   ? STRING
           : token->type == PF_TOKEN_NUMBER ? NUMBER
                                            : NESTED;
}

static bool is_constant(const struct pf_layouts *layouts, const struct pf_event *event,
                        size_t place)
{
    const uint32_t *places = event->key_list->places;
    const struct pf_token *token = &event->tokens[place];
    bool is_word = token->type == PF_TOKEN_JSON && token->bytes[0] != '[' && token->bytes[0] != '{';
    bool is_id = place == places[PF_ROLE_PID] || place == places[PF_ROLE_TID];
    return is_word || place == places[PF_ROLE_PH] || (is_id && !layouts->threads_vary);
}

static void watch_threads(struct pf_layouts *layouts, const struct pf_event *event)
{
    if (layouts->threads_vary || !pf_event_has(event, PF_ROLE_PID))
        return;
    uint64_t thread = pf_hash_mix(pf_hash(pf_token_slice(pf_event_member(event, PF_ROLE_PID))),
                                  pf_hash(pf_token_slice(pf_event_member(event, PF_ROLE_TID))));
    layouts->threads_vary = layouts->thread && layouts->thread != thread;
    layouts->thread = thread;
    if (layouts->threads_vary)
        layouts->first_steps = NULL;
}

static struct ending *ending_of(const struct pf_layouts *layouts, const struct pf_event *event)
{
    struct pf_arena *arena = layouts->arena;
    size_t count = event->key_list->count;
    struct ending *ending = pf_arena_take(arena, sizeof *ending + count * sizeof(struct constant));
    *ending = (struct ending){.key_list = event->key_list};
    for (size_t place = 0; place < count; place++) {
        if (!is_constant(layouts, event, place))
            continue;
        struct pf_token token = event->tokens[place];
        token.bytes = pf_arena_copy(arena, pf_token_slice(&token)).bytes;
        ending->constants[ending->count++] = (struct constant){token, place};
    }
    return ending;
}

void pf_layouts_learn(struct pf_layouts *layouts, const struct pf_event *event)
{
    const struct pf_json *json = layouts->json;
    const char *at = event->text.bytes, *end = at + event->text.size;
    if (event->key_list->count > PF_LAYOUT_VALUES || !pf_event_has(event, PF_ROLE_PH))
        return;
    watch_threads(layouts, event);
    struct pf_layout_step **link = &layouts->first_steps, *step;
    for (size_t place = 1; place < event->key_list->count; place++) {
        if (is_constant(layouts, event, place))
            continue;
        struct pf_slice raw = json->members.items[place - 1].raw;
        enum slot slot = slot_of(&event->tokens[place]);
        step = step_for(link, layouts->arena,
                        (struct pf_slice){at, (size_t)(raw.bytes - at) + (slot != NUMBER)}, slot);
        if (!step)
            return;
        step->place = (uint16_t)place;
        at = raw.bytes + raw.size;
        link = &step->next;
    }
    step = step_for(link, layouts->arena, (struct pf_slice){at, (size_t)(end - at)}, END);
    if (step && !step->ending)
        step->ending = ending_of(layouts, event);
}

/* Each of these returns the end of the value, or NULL. */

PF_INLINE pf_comparison string_stops(const char *at)
{
    /* The flipped bit puts the quote next to the control bytes. */
    pf_vector bytes = pf_load_vector(at);
    return ((bytes ^ 2) <= ' ') | (bytes == '\\');
}

PF_INLINE const char *plain_string(const char *start, struct pf_token *token)
{
    size_t size = 0;
    uint32_t stops;
    while (!(stops = pf_mask_of_two(string_stops(start + size),
                                    string_stops(start + size + PF_VECTOR_SIZE))))
        size += 2 * PF_VECTOR_SIZE;
    size += (unsigned)__builtin_ctz(stops);
    *token = (struct pf_token){start, (uint32_t)size, PF_TOKEN_STRING, 0};
    return PF_LIKELY(start[size] == '"') ? start + size + 1 : NULL;
}

PF_INLINE const char *number(const char *start, struct pf_token *token)
{
    *token = pf_number_token(start);
    return PF_LIKELY(token->size) ? start + token->size : NULL;
}

PF_INLINE unsigned equal_bytes(const char *a, const char *b)
{
    return pf_mask(pf_load_vector(a) == pf_load_vector(b));
}

PF_INLINE bool follows(const struct pf_layout_step *step, const char *at)
{
    size_t i = 0;
    for (; PF_UNLIKELY(i < step->last_vector); i += PF_VECTOR_SIZE)
        if (equal_bytes(at + i, step->bytes + i) != PF_EVERY_BYTE)
            return false;
    return (equal_bytes(at + i, step->bytes + i) | step->unused_bytes) == PF_EVERY_BYTE;
}

/* Returns the END step that was reached, or NULL. */
PF_INLINE const struct pf_layout_step *match(struct pf_layouts *layouts, const char **cursor,
                                             const char *limit, struct pf_token *tokens)
{
    const char *at = *cursor;
    for (const struct pf_layout_step *step = layouts->first_steps; PF_LIKELY(step);) {
        const char *value = at + step->size, *end = NULL;
        struct pf_token *token = &tokens[step->place];
        if (PF_LIKELY(follows(step, at))) {
            if (step->slot == END) {
                *cursor = value;
                return step;
            }
            if (step->slot == NUMBER)
                end = number(value, token);
            else if (step->slot == NESTED || PF_UNLIKELY(!(end = plain_string(value, token))))
                end = pf_read_nested(&layouts->nested, layouts->json,
                                     (struct pf_slice){value - 1, (size_t)(limit - value) + 1},
                                     token);
        }
        if (PF_UNLIKELY(!end)) {
            step = step->alternative;
            continue;
        }
        at = end;
        step = step->next;
    }
    return NULL;
}

size_t pf_layouts_match(struct pf_layouts *layouts, struct pf_slice text, struct pf_event *events,
                        size_t most, struct pf_token *tokens)
{
    struct pf_event *event = events;
    const char *at = text.bytes, *start = at;
    for (const struct pf_layout_step *last;
         event < events + most && (last = match(layouts, &at, text.bytes + text.size, tokens));) {
        const struct ending *ending = last->ending;
        for (const struct constant *constant = ending->constants, *end = constant + ending->count;
             constant < end; constant++)
            tokens[constant->place] = constant->token;
        *event++ = (struct pf_event){ending->key_list, tokens, {start, (size_t)(at - start)}};
        tokens += ending->key_list->count;
        start = at = pf_skip_separators(at);
    }
    return (size_t)(event - events);
}
