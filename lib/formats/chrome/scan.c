#include "formats/chrome/scan.h"

enum { ARENA_BUDGET = 1 << 20, VALUES_BUDGET = 2 << 20 };

void pf_scanner_start(struct pf_scanner *scanner, bool uses_cache)
{
    struct pf_layouts *layouts = &scanner->layouts;
    bool forgets_all = scanner->arena.size > ARENA_BUDGET || uses_cache != scanner->uses_cache;
    if (forgets_all) {
        pf_arena_clear(&scanner->arena);
        pf_key_lists_release(&scanner->key_lists);
        layouts->first_steps = NULL;
    }
    if (forgets_all || scanner->values.size > VALUES_BUDGET ||
        layouts->head_count == PF_HEAD_LIMIT) {
        if (layouts->head_count)
            memset(layouts->heads, 0, sizeof layouts->heads);
        layouts->head_count = 0;
        pf_arena_clear(&scanner->values);
        pf_nested_values_forget(&layouts->nested);
    }
    scanner->uses_cache = uses_cache;
    scanner->json.arena = &scanner->values;
    layouts->json = &scanner->json;
    layouts->arena = &scanner->arena;
    PF_RESERVE(scanner->tokens, PF_SCANNED_EVENTS * PF_LAYOUT_VALUES);
}

static enum pf_verdict ask_yajl(struct pf_scanner *scanner, struct pf_slice text,
                                struct pf_event *event)
{
    struct pf_json *json = &scanner->json;
    enum pf_verdict verdict = pf_json_event(json, text);
    if (verdict != PF_SOUND)
        return verdict;
    PF_RESERVE(scanner->tokens, json->members.count + 1);
    scanner->tokens.items[0] = pf_null_token;
    for (size_t i = 0; i < json->members.count; i++)
        scanner->tokens.items[i + 1] = json->members.items[i].token;
    *event = (struct pf_event){
        pf_key_list_of(&scanner->key_lists, &scanner->arena, pf_buffer_slice(&json->keys)),
        scanner->tokens.items,
        {text.bytes, json->size},
        NULL};
    if (scanner->uses_cache)
        pf_layouts_learn(&scanner->layouts, event);
    return PF_SOUND;
}

enum pf_verdict pf_scan(struct pf_scanner *scanner, struct pf_slice text, struct pf_event *event)
{
    return PF_FOR_THIS_PROCESSOR(pf_layouts_match)(&scanner->layouts, text, event, 1,
                                                   scanner->tokens.items)
               ? PF_SOUND
               : ask_yajl(scanner, text, event);
}

size_t pf_scan_series(struct pf_scanner *scanner, struct pf_slice *text,
                      struct pf_event events[PF_SCANNED_EVENTS])
{
    size_t count = PF_FOR_THIS_PROCESSOR(pf_layouts_match)(
        &scanner->layouts, *text, events, PF_SCANNED_EVENTS, scanner->tokens.items);
    if (!count)
        count = *text->bytes == '{' && ask_yajl(scanner, *text, events) == PF_SOUND &&
                pf_event_has(events, PF_ROLE_PH);
    if (count) {
        const char *end =
            pf_skip_separators(events[count - 1].text.bytes + events[count - 1].text.size);
        *text = pf_slice_from(*text, (size_t)(end - text->bytes));
    }
    return count;
}
