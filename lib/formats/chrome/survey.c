#include "formats/chrome/survey.h"

#include "base/number.h"

/* How far the events may lie behind other members. */
enum { SEARCH_LIMIT = 16 << 20 };

/* What follows the first `key` in `text`. Its bytes are NULL if there is none. */
static struct pf_slice after(struct pf_slice text, const char *key)
{
    const char *at = text.size ? pf_slice_find(text, key) : NULL;
    return at ? pf_slice_from(text, (size_t)(at - text.bytes) + strlen(key)) : (struct pf_slice){0};
}

/* -1 unless the key's value is a rank or a count of them. */
static int64_t number_after(struct pf_slice text, const char *key)
{
    struct pf_slice rest = after(text, key);
    while (rest.size && strchr(": \t\r\n", rest.bytes[0]))
        rest = pf_slice_from(rest, 1);
    struct pf_slice digits = {rest.bytes, pf_count_digits(rest)};
    int64_t number;
    return digits.size && pf_parse_integer(digits, &number) && number <= PF_RANK_LIMIT ? number
                                                                                       : -1;
}

static bool shows_events(struct pf_slice text)
{
    return after(text, "\"ph\"").bytes || after(text, "\"traceEvents\"").bytes;
}

void pf_survey_trace(struct pf_import *import, struct pf_survey *survey)
{
    struct pf_slice start = pf_source_peek(import->source, PF_FORMAT_PEEK);
    struct pf_slice info = after(start, "\"distributedInfo\"");
    int64_t rank = number_after(info, "\"rank\"");
    survey->is_export = pf_slice_starts(start, PF_EXPORT_SIGNATURE);
    survey->states_rank = rank >= 0;
    survey->rank = rank;
    survey->world_size = number_after(info, "\"world_size\"");
    /* Any long JSON object is recognised as a trace, so look further for its events. */
    if (start.size >= PF_FORMAT_PEEK && !shows_events(start) &&
        !shows_events(pf_source_peek(import->source, SEARCH_LIMIT)))
        *survey = (struct pf_survey){0};
}

/* PyTorch writes a file WORKER.TIME.pt.trace.json for each cycle of its schedule. */
struct pf_slice pf_process_stem(const char *path)
{
    const char *end = strstr(basename(path), ".pt.trace.json"), *time = end;
    while (time && time > path && pf_is_digit(time[-1]))
        time--;
    bool has_time = end && end - time >= 10 && time > path && time[-1] == '.';
    return has_time ? (struct pf_slice){path, (size_t)(time - path)} : pf_slice_of(path);
}
