#include "formats/chrome/scan.h"

enum {
    ARENA_BUDGET = 1 << 20,
    GUESSES = 32,
    BYTES_PER_TOKEN = 4, /* at the least: {"ph":1} has two */
    BYTES_PER_EVENT = 8,
};

struct pf_scanner *pf_scanner_new(bool uses_cache)
{
    struct pf_scanner *scanner = PF_NEW(struct pf_scanner);
    scanner->uses_cache = uses_cache;
    scanner->json.arena = &scanner->arena;
    scanner->layouts.json = &scanner->json;
    return scanner;
}

void pf_scanner_free(struct pf_scanner *scanner)
{
    pf_json_release(&scanner->json);
    pf_arena_release(&scanner->arena);
    pf_key_lists_release(&scanner->key_lists);
    free(scanner->tokens.items);
    free(scanner);
}

void pf_scanner_tidy(struct pf_scanner *scanner)
{
    if (scanner->arena.size < ARENA_BUDGET)
        return;
    pf_arena_clear(&scanner->arena);
    pf_key_lists_release(&scanner->key_lists);
    scanner->layouts =
        (struct pf_layouts){.json = &scanner->json, .threads_vary = scanner->layouts.threads_vary};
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
        {text.bytes, json->size}};
    if (scanner->uses_cache)
        pf_layouts_learn(&scanner->layouts, event);
    scanner->misses++;
    return PF_SOUND;
}

enum pf_verdict pf_scan(struct pf_scanner *scanner, struct pf_slice text, struct pf_event *event)
{
    PF_RESERVE(scanner->tokens, PF_LAYOUT_VALUES);
    struct pf_scan_cursor cursor = {text.bytes, text.bytes + text.size, event,
                                    scanner->tokens.items};
    pf_layouts_match(&scanner->layouts, &cursor, 1);
    if (cursor.event == event)
        return ask_yajl(scanner, text, event);
    scanner->hits++;
    return PF_SOUND;
}

static bool add_by_yajl(struct pf_scanner *scanner, struct pf_scan_cursor *cursor)
{
    struct pf_event event;
    struct pf_slice rest = {cursor->at, (size_t)(cursor->end - cursor->at)};
    if (*rest.bytes != '{' || ask_yajl(scanner, rest, &event) != PF_SOUND ||
        !pf_event_has(&event, PF_ROLE_PH))
        return false;
    event.tokens =
        memcpy(cursor->token, event.tokens, event.key_list->count * sizeof *event.tokens);
    cursor->token += event.key_list->count;
    *cursor->event++ = event;
    for (cursor->at += event.text.size; pf_parts_events(*cursor->at);)
        cursor->at++;
    return true;
}

static void read_series(struct pf_scanner *scanner, const char *start, const char *end,
                        struct pf_series *series)
{
    struct pf_scan_cursor cursor = {start, end, series->events.items, series->tokens.items};
    do {
        const struct pf_event *first = cursor.event;
        pf_layouts_match(&scanner->layouts, &cursor, SIZE_MAX);
        scanner->hits += (size_t)(cursor.event - first);
    } while (add_by_yajl(scanner, &cursor));
    series->events.count = (size_t)(cursor.event - series->events.items);
    series->text = (struct pf_slice){start, (size_t)(cursor.at - start)};
}

void pf_scan_series(struct pf_scanner *scanner, struct pf_slice text, struct pf_series *series)
{
    const char *at = text.bytes, *end = at + text.size;
    series->events.count = 0;
    PF_RESERVE(series->events, text.size / BYTES_PER_EVENT + 1);
    PF_RESERVE(series->tokens, text.size / BYTES_PER_TOKEN + PF_LAYOUT_VALUES);
    for (int guesses = 0;
         guesses < GUESSES && !series->events.count && (at = memchr(at, '{', (size_t)(end - at)));
         at++) {
        const char *before = at;
        while (before > text.bytes && pf_parts_events(before[-1]))
            before--;
        if (before > text.bytes && before[-1] == '}') {
            read_series(scanner, at, end, series);
            guesses++;
        }
    }
    if (!series->events.count)
        series->text = (struct pf_slice){end, 0};
}
