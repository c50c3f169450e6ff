#include "formats/chrome/layout.h"

/* Of one step. With more, the producer uses keys as data, and yajl is quicker than trying each. */
enum { BRANCH_LIMIT = 48 };

static struct pf_layout_step *step_for(struct pf_layout_step **link, struct pf_arena *arena,
                                       struct pf_slice bytes, uint8_t slot)
{
    size_t branches = 0;
    for (; *link; link = &(*link)->alternative, branches++)
        if ((*link)->slot == slot &&
            pf_slice_equal((struct pf_slice){(*link)->bytes, (*link)->size}, bytes))
            return *link;
    if (branches == BRANCH_LIMIT)
        return NULL;
    *link = pf_arena_take(arena, sizeof **link + bytes.size);
    **link = (struct pf_layout_step){.size = (uint32_t)bytes.size, .slot = slot};
    memcpy((*link)->bytes, bytes.bytes, bytes.size);
    return *link;
}

static bool is_constant(const struct pf_event *event, size_t place)
{
    const struct pf_token *token = &event->tokens[place];
    bool is_word = token->type == PF_TOKEN_JSON && token->bytes[0] != '[' && token->bytes[0] != '{';
    return is_word || place == event->key_list->places[PF_ROLE_PH];
}

static struct pf_event_layout *new_layout(struct pf_arena *arena, const struct pf_event *event)
{
    size_t count = event->key_list->count;
    struct pf_event_layout *layout =
        pf_arena_take(arena, sizeof *layout + count * sizeof *layout->constants);
    *layout = (struct pf_event_layout){.key_list = event->key_list};
    for (size_t place = 1; place < count; place++) {
        if (!is_constant(event, place))
            continue;
        struct pf_token token = event->tokens[place];
        token.bytes = pf_arena_copy(arena, pf_token_slice(&token)).bytes;
        layout->constants[layout->count++] = (struct pf_layout_constant){token, place};
    }
    return layout;
}

/* The place at which the event's head starts; 0 if it has none. */
static size_t find_head(const struct pf_event *event)
{
    const uint32_t *places = event->key_list->places;
    size_t ts = places[PF_ROLE_TS], first = ts, count = 0;
    for (enum pf_role role = PF_ROLE_NAME; role <= PF_ROLE_TID; role++) {
        if (places[role] > ts || (places[role] && is_constant(event, places[role])))
            return 0;
        first = places[role] ? PF_MIN(first, places[role]) : first;
        count += places[role] != 0;
    }
    count += places[PF_ROLE_PH] > first && places[PF_ROLE_PH] < ts;
    return count && count == ts - first && event->tokens[ts].type == PF_TOKEN_NUMBER ? first : 0;
}

void pf_layouts_learn(struct pf_layouts *layouts, const struct pf_event *event)
{
    const char *at = event->text.bytes, *end = at + event->text.size;
    if (event->key_list->count + PF_HEAD_VALUES > PF_LAYOUT_VALUES ||
        !pf_event_has(event, PF_ROLE_PH))
        return;
    struct pf_layout_step **link = &layouts->first_steps, *step, *head_start = NULL, *ts = NULL;
    size_t head = find_head(event);
    for (size_t place = 1; place < event->key_list->count; place++) {
        if (is_constant(event, place))
            continue;
        struct pf_slice raw = layouts->json->members.items[place - 1].raw;
        uint8_t slot = event->tokens[place].type == PF_TOKEN_STRING   ? PF_SLOT_STRING
                       : event->tokens[place].type == PF_TOKEN_NUMBER ? PF_SLOT_NUMBER
                                                                      : PF_SLOT_NESTED;
        step = step_for(link, layouts->arena,
                        pf_slice_between(at, raw.bytes + (slot != PF_SLOT_NUMBER)), slot);
        if (!step)
            return;
        step->place = (uint16_t)place;
        head_start = place == head ? step : head_start;
        ts = place == event->key_list->places[PF_ROLE_TS] ? step : ts;
        at = raw.bytes + raw.size;
        link = &step->next;
    }
    step = step_for(link, layouts->arena, pf_slice_between(at, end), PF_SLOT_END);
    if (!step || step->layout)
        return;
    step->layout = new_layout(layouts->arena, event);
    if (head_start) {
        head_start->after_head = ts;
        step->layout->head_start = head_start;
        step->layout->after_head = ts;
    }
}

struct pf_head *pf_layouts_add_head(struct pf_layouts *layouts,
                                    const struct pf_event_layout *layout,
                                    const struct pf_token *tokens, struct pf_new_head found)
{
    struct pf_layout_step *ts = layout->after_head;
    const char *start = found.text.bytes;
    size_t size = found.text.size, hash = found.hash;
    if (tokens[ts->place].bytes != start + size)
        return NULL;
    struct pf_head *head = pf_arena_take(layouts->json->arena, sizeof *head + size);
    *head = (struct pf_head){.size = (uint32_t)size, .first = layout->head_start, .next = ts};
    memcpy(head->bytes, start, size);
    for (size_t i = 0, place = head->first->place; place < ts->place; i++, place++) {
        struct pf_token *token = &head->tokens[i];
        *token = tokens[place];
        if ((uintptr_t)token->bytes - (uintptr_t)start < size) /* else it is a copy already */
            token->bytes = head->bytes + (token->bytes - start);
    }
    while (layouts->heads[hash % PF_HEAD_SLOTS])
        hash++;
    layouts->head_count++;
    return layouts->heads[hash % PF_HEAD_SLOTS] = head;
}
