/* Two sorts: the spans by series, rank and start, which numbers each rank's calls; then one series
 * at a time by those numbers, which brings each call's participants together. */
#include "causes/call_match.h"

#include "base/units.h"
#include "calls/clip.h"
#include "causes/launch.h"
#include "record/dialect_fields.h"
#include "record/field.h"
#include "record/link_fields.h"
#include "record/short_name.h"
#include "record/thinned.h"
#include "table/payload.h"

enum { NO_NUMBER = -1, UNFINISHED = -1, REMEMBERED_HEADINGS = 16 * 1024 };

enum field { DEVICE, CLASS, COLLECTIVE, GROUP, SEQUENCE, TRIMMED, STEP };
#define FIELDS                                                                           \
    PF_DEVICE "," PF_CLASS "," PF_COLLECTIVE "," PF_GROUP "," PF_SEQUENCE "," PF_TRIMMED \
              "," PF_LINK_STEP

/* In `by_series`, this stands in for the rank in a row that has the series' name and group. */
#define HEADING INT64_MIN

struct call {
    int64_t ts, dur, number;
    struct pf_call_tag tag;
    bool is_communication, only_queues;
    bool is_within; /* a callee of a span that the matcher's `within` names */
};

/* In a payload, the name and the group follow this. */
struct span {
    struct call call;
    int64_t rank;
    uint32_t name_size;
    enum pf_collective collective;
    bool is_kernel, is_picked_by_name;
};

struct pf_call_matcher {
    struct pf_match_coverage *coverage;
    struct pf_fields fields;
    struct pf_launches *launches;
    struct pf_table *by_series, *by_number;
    struct pf_name_tests names;
    struct pf_memo headings;  /* some of the series that have one already */
    char *thinned_by;         /* the filter that may have dropped some calls of a name, or NULL */
    char *within;             /* if not NULL, that filter kept all callees of spans of this name */
    struct pf_buffer payload; /* of the span being added, or the series' heading */

    int64_t kernel_rank, kernel_device; /* of the last kernel; the device is -1 before any */
    bool has_shared_rank;               /* some rank has kernels on several devices */

    bool is_walking;
    struct pf_call_series series;
    struct pf_matched_call call;
    PF_LIST(struct pf_participant) participants;
    PF_LIST(struct pf_participant) earlier; /* those of the series' previous call */
    bool has_doubted;
};

struct pf_call_matcher *pf_call_matcher_new(const char *pattern, struct pf_match_coverage *coverage,
                                            struct pf_store *store)
{
    struct pf_call_matcher *matcher = PF_NEW(struct pf_call_matcher);
    *matcher = (struct pf_call_matcher){coverage,
                                        pf_fields_parse(FIELDS),
                                        pf_launches_new(store),
                                        pf_table_new(store),
                                        pf_table_new(store),
                                        .kernel_device = -1};
    pf_name_tests_init(&matcher->names, pattern);
    return matcher;
}

void pf_call_matcher_free(struct pf_call_matcher *matcher)
{
    pf_name_tests_release(&matcher->names);
    pf_fields_release(&matcher->fields);
    pf_launches_free(matcher->launches);
    pf_table_free(matcher->by_series);
    pf_table_free(matcher->by_number);
    free(matcher->thinned_by);
    free(matcher->within);
    free(matcher->headings.slots);
    free(matcher->payload.bytes);
    free(matcher->participants.items);
    free(matcher->earlier.items);
    free(matcher);
}

void pf_call_matcher_take_mark(struct pf_call_matcher *matcher, const struct pf_record *mark)
{
    struct pf_file_facts facts;
    if (pf_read_file_mark(mark, &facts)) {
        matcher->coverage->files++;
        matcher->coverage->world_size = PF_MAX(matcher->coverage->world_size, facts.world_size);
    }
    if (!pf_is_mark(mark, PF_MARK_THINNED) || (matcher->thinned_by && !matcher->within))
        return;
    struct pf_value within = pf_record_get(mark, PF_THINNED_WITHIN);
    /* A second mark cancels `within`, unless it has the same name, as those of a run's shards do.
     */
    bool keeps_within =
        within.type == PF_TEXT && (!matcher->within || pf_text_is(within.text, matcher->within));
    free(matcher->thinned_by);
    free(matcher->within);
    matcher->thinned_by = pf_copy_string(pf_slice_of(pf_loose_cause(mark)));
    matcher->within = keeps_within ? pf_copy_string(pf_text_slice(within.text)) : NULL;
}

bool pf_call_matcher_needs_paths(const struct pf_call_matcher *matcher)
{
    return matcher->within;
}

static void leave_out(struct pf_match_coverage *coverage, struct pf_slice name, int64_t dur)
{
    if (dur == UNFINISHED)
        return;
    if (!coverage->left_out++ || dur > coverage->longest_left_out) {
        coverage->longest_left_out = dur;
        coverage->longest_name.size = 0;
        pf_append(&coverage->longest_name, name);
    }
    coverage->time_left_out += dur;
}

static struct pf_slice set_payload(struct pf_call_matcher *matcher, const struct span *span,
                                   struct pf_slice texts)
{
    matcher->payload.size = 0;
    pf_append(&matcher->payload, PF_PAYLOAD_OF(*span));
    pf_append(&matcher->payload, texts);
    return pf_buffer_slice(&matcher->payload);
}

static void pick(struct pf_call_matcher *matcher, struct pf_slice payload)
{
    struct span span = PF_PAYLOAD_AS(struct span, payload);
    uint64_t series =
        pf_hash_mix(pf_hash_mix(pf_hash(pf_slice_from(payload, sizeof span)), span.name_size),
                    2 * (uint64_t)span.collective + (span.call.number == NO_NUMBER));
    struct pf_table_key key = {.major = (int64_t)(series + INT64_MAX + 1), HEADING};
    uint32_t unused;
    if (!pf_memo_get(&matcher->headings, series, 0, &unused)) {
        if (matcher->headings.count == REMEMBERED_HEADINGS)
            pf_memo_clear(&matcher->headings);
        pf_memo_set(&matcher->headings, series, 0, 0);
        pf_table_add(matcher->by_series, key, payload, NULL);
    }
    key = (struct pf_table_key){key.major, span.rank, .minor = span.call.ts};
    pf_table_add(matcher->by_series, key, PF_PAYLOAD_OF(span.call), NULL);
    matcher->coverage->picked++;
    matcher->coverage->has_kernels |= span.is_kernel;
}

static struct pf_value get(struct pf_call_matcher *matcher, const struct pf_record *span,
                           enum field field)
{
    return span->schema->count ? pf_field_get(&matcher->fields.items[field], span) : pf_none();
}

static bool is_communication(struct pf_call_matcher *matcher, const struct pf_record *span)
{
    struct pf_value class = get(matcher, span, CLASS);
    /* In MPI's profiling interface, each MPI_ call has its PMPI_ twin inside. */
    return class.type == PF_TEXT && pf_text_is(class.text, "comm") &&
           !pf_slice_starts(pf_text_slice(span->name), "PMPI_");
}

/* A kernel is no callee, but after pf-link it tells its step. */
static bool is_within(struct pf_call_matcher *matcher, const struct pf_record *span)
{
    if (!matcher->within)
        return false;
    for (const struct pf_path *path = span->path; path; path = path->parent)
        if (pf_text_is(path->name, matcher->within))
            return true;
    struct pf_value step = get(matcher, span, STEP);
    return step.type == PF_TEXT && pf_text_is(step.text, matcher->within);
}

/* The kernels of a rank come together, so comparing neighbours finds any two devices. */
static void see_device(struct pf_call_matcher *matcher, int64_t rank, struct pf_value device)
{
    if (device.type != PF_INTEGER)
        return;
    if (matcher->kernel_device >= 0 && rank == matcher->kernel_rank &&
        device.integer != matcher->kernel_device && !matcher->has_shared_rank) {
        pf_note("rank %lld has collectives on several GPUs, which are not lined up with each "
                "other; for their waits, record a file for each process",
                (long long)rank);
        matcher->has_shared_rank = true;
    }
    matcher->kernel_rank = rank;
    matcher->kernel_device = (int64_t)device.integer;
}

static struct pf_slice describe(struct pf_call_matcher *matcher, const struct pf_record *record,
                                struct pf_call_tag tag, bool queues)
{
    unsigned name = pf_test_name(&matcher->names, record->name);
    bool communicates = name & PF_NAME_IS_MPI_COLLECTIVE || is_communication(matcher, record);
    if (!(matcher->names.pattern ? name & PF_NAME_MATCHES : communicates))
        return (struct pf_slice){0};
    if (record->kind != PF_SPAN)
        pf_fail_unnested("lining up begin and end events");

    if (communicates)
        see_device(matcher, record->track->rank, get(matcher, record, DEVICE));
    bool is_trimmed = get(matcher, record, TRIMMED).type != PF_NONE;
    struct pf_value number = get(matcher, record, SEQUENCE),
                    collective = get(matcher, record, COLLECTIVE);
    bool has_number =
        number.type == PF_INTEGER && number.integer >= 0 && number.integer <= INT64_MAX;
    struct span span = {{.ts = record->ts,
                         .dur = record->is_open || is_trimmed ? UNFINISHED : record->dur,
                         .number = has_number ? (int64_t)number.integer : NO_NUMBER,
                         .tag = tag,
                         .is_communication = communicates,
                         .only_queues = queues,
                         .is_within = !is_trimmed && is_within(matcher, record)},
                        record->track->rank,
                        (uint32_t)record->name->size,
                        pf_collective_of(collective),
                        get(matcher, record, DEVICE).type != PF_NONE,
                        name != 0};
    matcher->coverage->time += PF_MAX(span.call.dur, 0);
    set_payload(matcher, &span, pf_text_slice(record->name));
    pf_append_value(&matcher->payload, get(matcher, record, GROUP));
    return pf_buffer_slice(&matcher->payload);
}

struct pf_slice pf_call_matcher_describe(struct pf_call_matcher *matcher,
                                         const struct pf_record *span, struct pf_call_tag tag)
{
    return describe(matcher, span, tag, false);
}

bool pf_call_matcher_take(struct pf_call_matcher *matcher, const struct pf_record *record,
                          struct pf_call_tag tag)
{
    bool is_kernel = get(matcher, record, DEVICE).type != PF_NONE;
    bool queues = !is_kernel && record->kind == PF_SPAN && record->schema->count &&
                  pf_launches_take(matcher->launches, record);
    matcher->coverage->has_queuing_calls |= queues;
    struct pf_slice description = describe(matcher, record, tag, queues);
    if (!description.size)
        return false;
    if (is_kernel && pf_launches_ask(matcher->launches, record, description))
        return true;
    struct span span = PF_PAYLOAD_AS(struct span, description);
    if (span.is_picked_by_name || span.collective)
        pick(matcher, description);
    else
        leave_out(matcher->coverage, pf_text_slice(record->name), span.call.dur);
    return true;
}

/* Ranks start to record at the same place in the program, but each device may still have kernels
 * queued from before. Counting those would match one rank's Nth call with another's Mth. */
void pf_call_matcher_take_kernel(struct pf_call_matcher *matcher, struct pf_slice description,
                                 enum pf_collective queued_as, bool precedes_trace)
{
    struct span kernel = PF_PAYLOAD_AS(struct span, description);
    struct pf_slice texts = pf_slice_from(description, sizeof kernel);
    if (kernel.call.is_communication && !kernel.collective)
        kernel.collective = queued_as;
    if ((matcher->names.pattern || kernel.collective) &&
        !(precedes_trace && kernel.call.number == NO_NUMBER))
        pick(matcher, set_payload(matcher, &kernel, texts));
    else
        leave_out(matcher->coverage, (struct pf_slice){texts.bytes, kernel.name_size},
                  kernel.call.dur);
}

/* Numbers one rank's calls in a series, from this row on, and moves them to the second table. */
static struct pf_call_count number_calls(struct pf_call_matcher *matcher,
                                         const struct pf_table_row *row)
{
    struct pf_call_count count = {.rank = row->key.middle};
    struct pf_table_key key = {NO_NUMBER, .minor = count.rank};
    for (; row; row = pf_table_next_in_group(matcher->by_series, PF_KEY_MIDDLE), count.calls++) {
        struct call call = PF_PAYLOAD_AS(struct call, row->payload);
        int64_t number = call.number == NO_NUMBER ? count.calls : call.number;
        if (call.number == NO_NUMBER && !(matcher->within && call.is_within))
            matcher->series.thinned_by = matcher->thinned_by;
        /* A large collective runs as several kernels with one sequence number. */
        key.middle = number == key.major ? key.middle + 1 : 0;
        key.major = number;
        if (call.dur != UNFINISHED)
            pf_table_add(matcher->by_number, key, row->payload, NULL);
    }
    return count;
}

const struct pf_call_series *pf_call_matcher_next_series(struct pf_call_matcher *matcher)
{
    if (!matcher->is_walking) {
        for (struct pf_launch launch; pf_launches_next(matcher->launches, &launch);)
            pf_call_matcher_take_kernel(matcher, launch.payload, launch.collective,
                                        launch.precedes_trace);
        pf_table_rewind(matcher->by_series, PF_TABLE_READ_ONCE);
        matcher->is_walking = true;
    }
    const struct pf_table_row *row = pf_table_next(matcher->by_series);
    if (!row)
        return NULL;

    struct span heading = PF_PAYLOAD_AS(struct span, row->payload);
    struct pf_slice copy =
        set_payload(matcher, &heading, pf_slice_from(row->payload, sizeof heading));
    while (row->key.middle == HEADING)
        row = pf_table_next(matcher->by_series);
    struct call call = PF_PAYLOAD_AS(struct call, row->payload);
    struct pf_call_series *series = &matcher->series;
    *series = (struct pf_call_series){{copy.bytes + sizeof heading, heading.name_size},
                                      pf_slice_from(copy, sizeof heading + heading.name_size),
                                      heading.collective,
                                      call.is_communication,
                                      call.only_queues,
                                      .fewest.calls = INT64_MAX};
    pf_table_clear(matcher->by_number);
    matcher->earlier.count = 0;
    for (; row; row = pf_table_next_in_group(matcher->by_series, PF_KEY_MAJOR), series->ranks++) {
        struct pf_call_count count = number_calls(matcher, row);
        series->fewest = count.calls < series->fewest.calls ? count : series->fewest;
        series->most = count.calls > series->most.calls ? count : series->most;
    }
    if (series->ranks == 1)
        series->thinned_by = NULL;
    pf_table_rewind(matcher->by_number, PF_TABLE_READ_ONCE);
    return series;
}

/* The ranks of a collective are all in it at some moment. That bounds how far their clocks are
 * apart, and two calls must agree on that, but for drift. */
static bool can_both_meet(const struct pf_participant *before, const struct pf_participant *now,
                          size_t other)
{
    pf_int gap = (pf_int)now->ts - before->ts, other_gap = (pf_int)now[other].ts - before[other].ts;
    pf_int drift = PF_MILLISECOND + PF_MAX(gap, -gap) / 1000;
    return gap - other_gap <= drift + before->dur + now[other].dur &&
           other_gap - gap <= drift + before[other].dur + now->dur;
}

/* Counts that agree do not prove that no call is missing. */
static void check_order(struct pf_call_matcher *matcher)
{
    const struct pf_participant *before = matcher->earlier.items, *now = matcher->call.participants;
    size_t count = matcher->call.count;
    for (size_t i = 1; i < PF_MIN(count, matcher->earlier.count) && !matcher->has_doubted; i++) {
        if (before->rank != now->rank || before[i].rank != now[i].rank ||
            can_both_meet(before, now, i))
            continue;
        pf_note("the waits in %.*s are not to be trusted: its calls are lined up by their order, "
                "but by "
                "their times call %lld cannot be the same on ranks %lld and %lld. A trace lacks "
                "calls, or they are of several communicators",
                PF_SHOW(matcher->series.name), (long long)matcher->call.number,
                (long long)now->rank, (long long)now[i].rank);
        matcher->has_doubted = true;
    }
    PF_RESERVE(matcher->earlier, count);
    memcpy(matcher->earlier.items, now, count * sizeof *now);
    matcher->earlier.count = count;
}

const struct pf_matched_call *pf_call_matcher_next_call(struct pf_call_matcher *matcher)
{
    for (const struct pf_table_row *row; (row = pf_table_next(matcher->by_number));) {
        int64_t number = row->key.major;
        struct call call = {0};
        matcher->participants.count = 0;
        for (; row; row = pf_table_next_in_group(matcher->by_number, PF_KEY_MIDDLE)) {
            call = PF_PAYLOAD_AS(struct call, row->payload);
            PF_PUSH(matcher->participants) =
                (struct pf_participant){row->key.minor, call.ts, call.dur, call.tag};
        }
        matcher->call = (struct pf_matched_call){number, matcher->participants.items,
                                                 matcher->participants.count};
        if (matcher->call.count == 1) {
            leave_out(matcher->coverage, matcher->series.name, call.dur);
            continue;
        }
        bool synchronises =
            !call.only_queues && (matcher->series.collective || !matcher->names.pattern);
        if (call.number == NO_NUMBER && synchronises && !matcher->series.thinned_by)
            check_order(matcher);
        return &matcher->call;
    }
    return NULL;
}

const struct pf_participant *pf_shortest_of(const struct pf_matched_call *call)
{
    const struct pf_participant *shortest = call->participants;
    for (size_t i = 1; i < call->count; i++)
        shortest = call->participants[i].dur < shortest->dur ? &call->participants[i] : shortest;
    return shortest;
}

void pf_note_uneven_series(const struct pf_call_series *series)
{
    pf_note("ranks disagree on the count of %.*s: rank %lld has %lld and rank %lld has %lld; "
            "each call is compared among the ranks that have it",
            PF_SHOW(series->name), (long long)series->fewest.rank, (long long)series->fewest.calls,
            (long long)series->most.rank, (long long)series->most.calls);
}

void pf_note_missing_ranks(int64_t ranks, int64_t world_size)
{
    pf_note("only %lld of the run's %lld ranks are here; they may all be waiting for another",
            (long long)ranks, (long long)world_size);
}

void pf_note_left_out(const struct pf_match_coverage *coverage, bool has_pattern)
{
    if (!coverage->left_out)
        return;
    struct pf_buffer amount = {0}, scratch = {0};
    pf_append_duration(&amount, coverage->time_left_out);
    pf_append_string(&amount, " of ");
    pf_append_duration(&amount, coverage->time);
    struct pf_slice name = pf_short_name(pf_buffer_slice(&coverage->longest_name), &scratch);
    pf_note("left out %s %s: %lld span%s, such as %.*s, %s", pf_buffer_string(&amount),
            has_pattern ? "in the spans that match" : "of communication",
            (long long)coverage->left_out, pf_plural(coverage->left_out), PF_SHOW(name),
            has_pattern ? "with no counterpart on another rank"
                        : "not known to synchronise or with no counterpart");
    free(amount.bytes);
    free(scratch.bytes);
}
