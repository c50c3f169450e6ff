#include "import/trace/layout.h"

#include "import/trace/skip.h"

enum {
    BRANCH_LIMIT = 48, /* past it, the keys are data, and trying them all costs more than yajl */
    LIFT_LIMIT = 16 * 1024,
};

enum slot { STRING, NUMBER, NESTED, WORD, END };

/* Fixed bytes, and then a value. The bytes include a value's opening quote or bracket, and the
 * whole of true, false or null. */
struct pf_step {
    struct pf_step *next, *alternative;
    struct pf_outline *outline; /* at the END */
    uint32_t size;
    uint32_t last_vector;  /* the offset of the last */
    uint16_t unused_bytes; /* of that vector, as bits */
    uint8_t slot, word_size;
    char bytes[];
};

struct pf_lifted {
    struct pf_slice raw;
    struct pf_token token;
};

static struct pf_step *step_for(struct pf_step **link, struct pf_arena *arena,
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
    struct pf_step *step = pf_arena_take(arena, sizeof *step + last_vector + PF_VECTOR_SIZE);
    *step =
        (struct pf_step){.size = (uint32_t)bytes.size,
                         .last_vector = (uint32_t)last_vector,
                         .unused_bytes = (uint16_t)(PF_EVERY_BYTE << (bytes.size - last_vector)),
                         .slot = (uint8_t)slot};
    memcpy(step->bytes, bytes.bytes, last_vector + PF_VECTOR_SIZE);
    return *link = step;
}

static enum slot slot_of(const struct pf_member *member)
{
    if (member->token.type != PF_TOKEN_JSON)
        return member->token.type == PF_TOKEN_STRING ? STRING : NUMBER;
    return member->raw.bytes[0] == '[' || member->raw.bytes[0] == '{' ? NESTED : WORD;
}

void pf_layouts_learn(struct pf_layouts *layouts, const struct pf_json *json, const char *start,
                      struct pf_outline *outline)
{
    struct pf_step **link = &layouts->first_steps, *step;
    const char *at = start;
    if (json->members.count >= PF_LAYOUT_VALUES)
        return;
    for (size_t i = 0; i < json->members.count; i++, link = &step->next) {
        struct pf_slice raw = json->members.items[i].raw;
        enum slot slot = slot_of(&json->members.items[i]);
        size_t fixed = slot == WORD ? raw.size : slot != NUMBER;
        step = step_for(link, json->arena, (struct pf_slice){at, (size_t)(raw.bytes - at) + fixed},
                        slot);
        if (!step)
            return;
        step->word_size = (uint8_t)fixed;
        at = raw.bytes + raw.size;
    }
    step =
        step_for(link, json->arena, (struct pf_slice){at, json->size - (size_t)(at - start)}, END);
    if (step)
        step->outline = outline;
}

/* Each of these returns the end of the value, or NULL. */

static const char *lift(struct pf_layouts *layouts, struct pf_json *json, const char *start,
                        const char *limit, struct pf_token *token)
{
    const char *end =
        pf_skip(&(struct pf_skipper){0},
                (struct pf_slice){start, PF_MIN((size_t)(limit - start), LIFT_LIMIT)});
    if (!end)
        return NULL;
    struct pf_slice raw = {start, (size_t)(end - start)};
    struct pf_lifted **known = &layouts->lifted[pf_hash(raw) % PF_LIFTED_VALUES];
    if (!*known || !pf_slice_equal((*known)->raw, raw)) {
        raw = pf_arena_copy(json->arena, raw);
        if (!pf_json_value(json, raw, token))
            return NULL;
        *known = pf_arena_take(json->arena, sizeof **known);
        **known = (struct pf_lifted){raw, *token};
    }
    *token = (*known)->token;
    return end;
}

PF_APART const char *other_value(struct pf_layouts *layouts, struct pf_json *json,
                                 const struct pf_step *step, struct pf_slice rest,
                                 struct pf_token *token)
{
    if (step->slot != WORD)
        return lift(layouts, json, rest.bytes - 1, rest.bytes + rest.size, token);
    *token = (struct pf_token){rest.bytes - step->word_size, step->word_size, PF_TOKEN_JSON, 0};
    return rest.bytes;
}

PF_INLINE pf_verdicts string_stops(const char *at)
{
    /* The flipped bit puts the quote next to the control bytes. */
    pf_vector bytes = pf_load_vector(at);
    return ((bytes ^ 2) <= ' ') | (bytes == '\\');
}

PF_INLINE const char *plain_string(const char *start, struct pf_token *token)
{
    const char *at = start;
    uint32_t stops;
    while (!(stops = pf_where_in_two(string_stops(at), string_stops(at + PF_VECTOR_SIZE))))
        at += 2 * PF_VECTOR_SIZE;
    at += __builtin_ctz(stops);
    *token = (struct pf_token){start, (uint32_t)(at - start), PF_TOKEN_STRING, 0};
    return PF_LIKELY(*at == '"') ? at + 1 : NULL;
}

PF_INLINE unsigned equal_bytes(const char *a, const char *b)
{
    return pf_where(pf_load_vector(a) == pf_load_vector(b));
}

PF_INLINE bool follows(const struct pf_step *step, const char *at)
{
    size_t i = 0;
    for (; PF_UNLIKELY(i < step->last_vector); i += PF_VECTOR_SIZE)
        if (equal_bytes(at + i, step->bytes + i) != PF_EVERY_BYTE)
            return false;
    return (equal_bytes(at + i, step->bytes + i) | step->unused_bytes) == PF_EVERY_BYTE;
}

bool pf_layouts_match(struct pf_layouts *layouts, struct pf_json *json, struct pf_slice text,
                      struct pf_token *tokens, struct pf_event *event)
{
    const char *at = text.bytes;
    struct pf_token *token = tokens;
    *token++ = pf_null_token;
    for (const struct pf_step *step = layouts->first_steps; step;) {
        const char *value = at + step->size, *end = NULL;
        if (PF_UNLIKELY(!follows(step, at))) {
            step = step->alternative;
            continue;
        }
        if (step->slot == NUMBER) {
            *token = pf_number_token(value);
            end = PF_LIKELY(token->size) ? value + token->size : NULL;
        } else if (step->slot == END) {
            *event = (struct pf_event){
                step->outline, tokens, {text.bytes, (size_t)(value - text.bytes)}};
            return true;
        } else if (step->slot != STRING || PF_UNLIKELY(!(end = plain_string(value, token)))) {
            end = other_value(layouts, json, step,
                              (struct pf_slice){value, text.size - (size_t)(value - text.bytes)},
                              token);
        }
        if (PF_UNLIKELY(!end)) {
            step = step->alternative;
            continue;
        }
        at = end;
        token++;
        step = step->next;
    }
    return false;
}
