/* DFTracer, and DLIO Profiler, as it was called until 2024. */
#include "formats/chrome/dialects/dftracer.h"

enum { LOOKAHEAD = 4 << 20 };

static bool recognises(const struct pf_event *event)
{
    return pf_starts_with_members(event, PF_WORDS("id", "name", "cat", "pid", "tid")) ||
           pf_event_member(event, PF_ROLE_PH)->whole ||
           pf_has_any_arg(event, PF_WORDS("hhash", "fhash", "dft_cnt")) ||
           pf_is_any(pf_member_text(event, PF_ROLE_CAT), PF_WORDS("dftracer", "POSIX", "STDIO")) ||
           (pf_slice_is(pf_member_text(event, PF_ROLE_PH), "M") &&
            pf_is_any(pf_member_text(event, PF_ROLE_NAME), PF_WORDS("FH", "HH", "SH", "CM")));
}

/* What the calls returned, in all. False if one failed, which returns -1. */
static bool read_returned(const struct pf_event *event, const struct pf_own_fields *own,
                          pf_int *total)
{
    struct pf_value calls = pf_own_get(own, PF_OWN_COUNT);
    uint64_t count;
    if (pf_token_count(pf_event_arg(event, "ret"), &count))
        *total = count * (calls.type == PF_NONE ? 1 : calls.integer);
    else if (pf_token_count(pf_event_arg(event, "ret_min"), &count) &&
             pf_token_count(pf_event_arg(event, "ret_sum"), &count))
        *total = count;
    else
        return false;
    return true;
}

static void derive_bytes(const struct pf_event *event, struct pf_own_fields *own)
{
    pf_int bytes;
    if (read_returned(event, own, &bytes))
        pf_own_set(own, PF_OWN_BYTES, pf_integer(bytes));
}

/* fread() and fwrite() return a count of items. */
static void derive_bytes_of_items(const struct pf_event *event, struct pf_own_fields *own)
{
    pf_int items, bytes;
    uint64_t size;
    if (read_returned(event, own, &items) && pf_token_count(pf_event_arg(event, "size"), &size) &&
        !__builtin_mul_overflow(items, size, &bytes))
        pf_own_set(own, PF_OWN_BYTES, pf_integer(bytes));
}

static struct pf_meaning interpret(struct pf_label label, enum pf_lane_kind lane)
{
    (void)lane;
    if (!pf_is_any(label.cat, PF_WORDS("POSIX", "STDIO")))
        return (struct pf_meaning){0};
    struct pf_meaning meaning = {.class = "io"};
    if (pf_is_any(label.name, PF_WORDS("read", "write", "readv", "writev")) ||
        pf_starts_with_any(label.name, PF_WORDS("pread", "pwrite")))
        meaning.derive = derive_bytes;
    else if (pf_is_any(label.name, PF_WORDS("fread", "fwrite")))
        meaning.derive = derive_bytes_of_items;
    return meaning;
}

const struct pf_dialect pf_dftracer = {.recognises = recognises, .interpret = interpret};

/* The value of a setting, if the event is the one named `kind` that states it. */
static struct pf_slice setting(const struct pf_event *event, const char *kind, const char *name)
{
    bool states = pf_slice_is(pf_member_text(event, PF_ROLE_NAME), kind) &&
                  pf_slice_is(pf_token_slice(pf_event_arg(event, "name")), name);
    return states ? pf_token_slice(pf_event_arg(event, "value")) : pf_slice_of("");
}

/* What lies between the first `lead` in `text` and the next quote; empty if there is no `lead`. */
static struct pf_slice string_after(struct pf_slice text, const char *lead)
{
    struct pf_slice string = pf_slice_of("");
    const char *start = memmem(text.bytes, text.size, lead, strlen(lead));
    if (start) {
        text = pf_slice_from(text, (size_t)(start - text.bytes) + strlen(lead));
        pf_slice_split(&text, '"', &string);
    }
    return text.bytes ? string : pf_slice_of("");
}

struct pf_slice pf_dftracer_unit(const struct pf_event *event)
{
    if (pf_slice_is(pf_member_text(event, PF_ROLE_NAME), "end"))
        return string_after(pf_token_slice(pf_event_arg(event, "cfg")), "\"time_metric\":\"");
    return setting(event, "CM", "time_metric");
}

int64_t pf_dftracer_rank_ahead(struct pf_source *source)
{
    struct pf_slice text = pf_source_peek(source, PF_FORMAT_PEEK), first_event;
    int64_t rank;
    if (!pf_slice_split(&text, '}', &first_event) ||
        !pf_holds_any(first_event, PF_WORDS("\"cat\":\"dftracer\"")) ||
        pf_holds_any(first_event, PF_WORDS("\"traceEvents\"")))
        return -1;
    text = pf_source_peek(source, LOOKAHEAD);
    text.size = PF_MIN(text.size, LOOKAHEAD);
    return pf_parse_integer(string_after(text, "\"name\":\"rank\",\"value\":\""), &rank) ? rank
                                                                                         : -1;
}

int64_t pf_dftracer_rank(const struct pf_event *event)
{
    int64_t rank;
    return pf_parse_integer(setting(event, "PR", "rank"), &rank) ? rank : -1;
}

bool pf_dftracer_is_tally(const struct pf_event *event)
{
    return pf_has_any_arg(event, PF_WORDS("dft_cnt")) &&
           pf_has_any_arg(event, PF_WORDS("dur", "dur_sum"));
}

const char *pf_dftracer_read_tally(const struct pf_event *event, struct pf_clock *clock,
                                   struct pf_own_fields *own)
{
    static const char *const keys[] = {"dur_sum", "dur_min", "dur_max"};
    int64_t count;
    if (!pf_parse_integer(pf_token_slice(pf_event_arg(event, "dft_cnt")), &count) || count < 1)
        return "no count in args.dft_cnt";
    pf_own_set(own, PF_OWN_COUNT, pf_integer(count));
    /* Where the calls took equally long, there is only that time. */
    bool are_equal = pf_token_is_null(pf_event_arg(event, keys[0]));
    for (unsigned i = 0; i < PF_COUNT(keys); i++) {
        int64_t ns;
        if (!pf_clock_read(clock, pf_event_arg(event, are_equal ? "dur" : keys[i]), &ns) || ns < 0)
            return "neither args.dur nor all of args.dur_sum, dur_min and dur_max";
        if (are_equal && i == 0 && __builtin_mul_overflow(ns, count, &ns))
            return "an impossible args.dur";
        pf_own_set(own, PF_OWN_SUM + i, pf_time(ns));
    }
    return NULL;
}
