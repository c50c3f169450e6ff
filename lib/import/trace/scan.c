#include "import/trace/scan.h"

enum { ARENA_BUDGET = 1 << 20, GUESSES = 32 };

struct pf_scanner *pf_scanner_new(bool uses_cache)
{
    struct pf_scanner *scanner = PF_NEW(struct pf_scanner);
    scanner->uses_cache = uses_cache;
    scanner->json.arena = &scanner->arena;
    return scanner;
}

void pf_scanner_free(struct pf_scanner *scanner)
{
    pf_json_release(&scanner->json);
    pf_arena_release(&scanner->arena);
    pf_outlines_release(&scanner->outlines);
    free(scanner->tokens.items);
    free(scanner);
}

void pf_scanner_tidy(struct pf_scanner *scanner)
{
    if (scanner->arena.size < ARENA_BUDGET)
        return;
    pf_arena_clear(&scanner->arena);
    pf_outlines_release(&scanner->outlines);
    scanner->layouts = (struct pf_layouts){0};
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
        pf_outline_of(&scanner->outlines, &scanner->arena, pf_buffer_slice(&json->keys)),
        scanner->tokens.items,
        {text.bytes, json->size}};
    if (scanner->uses_cache)
        pf_layouts_learn(&scanner->layouts, json, text.bytes, event->outline);
    scanner->misses++;
    return PF_SOUND;
}

PF_INLINE enum pf_verdict scan_into(struct pf_scanner *scanner, struct pf_slice text,
                                    struct pf_token *tokens, struct pf_event *event)
{
    if (PF_UNLIKELY(!pf_layouts_match(&scanner->layouts, &scanner->json, text, tokens, event)))
        return ask_yajl(scanner, text, event);
    scanner->hits++;
    return PF_SOUND;
}

enum pf_verdict pf_scan(struct pf_scanner *scanner, struct pf_slice text, struct pf_event *event)
{
    PF_RESERVE(scanner->tokens, PF_LAYOUT_VALUES);
    return scan_into(scanner, text, scanner->tokens.items, event);
}

static bool parts_events(char byte)
{
    return byte == ',' || pf_is_json_space(byte);
}

static void read_series(struct pf_scanner *scanner, const char *start, const char *end,
                        struct pf_series *series)
{
    const char *at = start;
    while (*at == '{') {
        PF_RESERVE(series->events, series->events.count + 1);
        PF_RESERVE(series->tokens, series->tokens.count + PF_LAYOUT_VALUES);
        struct pf_event *event = &series->events.items[series->events.count];
        struct pf_token *tokens = series->tokens.items + series->tokens.count;
        if (scan_into(scanner, (struct pf_slice){at, (size_t)(end - at)}, tokens, event) !=
                PF_SOUND ||
            !pf_event_has(event, PF_ROLE_PH))
            break;
        if (PF_UNLIKELY(event->tokens != tokens)) {
            PF_RESERVE(series->tokens, series->tokens.count + event->outline->count);
            memcpy(series->tokens.items + series->tokens.count, event->tokens,
                   event->outline->count * sizeof *tokens);
        }
        series->tokens.count += event->outline->count;
        series->events.count++;
        for (at += event->text.size; parts_events(*at);)
            at++;
    }
    series->text = (struct pf_slice){start, (size_t)(at - start)};

    /* The tokens may have moved as their list grew. */
    const struct pf_token *tokens = series->tokens.items;
    for (size_t i = 0; i < series->events.count; tokens += series->events.items[i++].outline->count)
        series->events.items[i].tokens = tokens;
}

void pf_scan_series(struct pf_scanner *scanner, struct pf_slice text, struct pf_series *series)
{
    const char *at = text.bytes, *end = at + text.size;
    series->events.count = series->tokens.count = 0;
    for (int guesses = 0;
         guesses < GUESSES && !series->events.count && (at = memchr(at, '{', (size_t)(end - at)));
         at++) {
        const char *before = at;
        while (before > text.bytes && parts_events(before[-1]))
            before--;
        if (before > text.bytes && before[-1] == '}') {
            read_series(scanner, at, end, series);
            guesses++;
        }
    }
    if (!series->events.count)
        series->text = (struct pf_slice){end, 0};
}
