#include "causes/call_match.h"

#include "calls/clip.h"
#include "causes/launch.h"
#include "record/dialect_fields.h"
#include "record/thinned.h"
#include "table/old_sorter.h"

enum { NO_NUMBER = -1, UNFINISHED = -1 };

/* A payload of the first sorter. The name and the group follow it. */
struct stored_span {
    struct pf_turn turn;
    int64_t rank, ts, number;
    size_t name_size;
    enum pf_operation operation;
    bool is_communication, is_kernel, only_queues;
    bool is_within; /* a callee of the span that `within` names */
};

/* Two sorts: spans by series, rank and start, which numbers them; then each series by number. */
struct pf_lineup {
    struct pf_call_matcher matcher;
    struct pf_field device, class, collective, group, sequence, trimmed;
    struct pf_spool *spool;
    struct pf_launches *launches;
    struct pf_sorter *spans, *turns;
    char *thinned_by; /* what may have dropped some calls of a name, or NULL */
    char *within;     /* if not NULL, the callees of spans of this name are all there */
    struct pf_coverage coverage;

    const struct pf_item *next_span, *next_turn;
    bool is_walking;
    struct pf_buffer text, payload;
    struct pf_series series;
    bool may_be_miscounted; /* that series */
    struct pf_call call;
    PF_LIST(struct pf_turn) call_turns;
};

struct pf_lineup *pf_lineup_new(const char *pattern, struct pf_spill spill)
{
    struct pf_lineup *lineup = PF_NEW(struct pf_lineup);
    pf_call_matcher_init(&lineup->matcher, pattern);
    lineup->spool = pf_spool_new(spill);
    lineup->launches = pf_launches_new(lineup->spool);
    lineup->spans = pf_sorter_new(lineup->spool, NULL);
    lineup->turns = pf_sorter_new(lineup->spool, NULL);
    pf_field_init_exact(&lineup->device, pf_slice_of(PF_DEVICE));
    pf_field_init_exact(&lineup->class, pf_slice_of(PF_CLASS));
    pf_field_init_exact(&lineup->collective, pf_slice_of(PF_COLLECTIVE));
    pf_field_init_exact(&lineup->group, pf_slice_of(PF_GROUP));
    pf_field_init_exact(&lineup->sequence, pf_slice_of(PF_SEQUENCE));
    pf_field_init_exact(&lineup->trimmed, pf_slice_of(PF_TRIMMED));
    return lineup;
}

void pf_lineup_free(struct pf_lineup *lineup)
{
    pf_call_matcher_release(&lineup->matcher);
    pf_launches_free(lineup->launches);
    pf_sorter_free(lineup->spans);
    pf_sorter_free(lineup->turns);
    pf_spool_free(lineup->spool);
    pf_field_release(&lineup->device);
    pf_field_release(&lineup->class);
    pf_field_release(&lineup->collective);
    pf_field_release(&lineup->group);
    pf_field_release(&lineup->sequence);
    pf_field_release(&lineup->trimmed);
    free(lineup->thinned_by);
    free(lineup->within);
    free(lineup->coverage.longest_name.bytes);
    free(lineup->text.bytes);
    free(lineup->payload.bytes);
    free(lineup->call_turns.items);
    free(lineup);
}

const struct pf_coverage *pf_lineup_coverage(const struct pf_lineup *lineup)
{
    return &lineup->coverage;
}

void pf_lineup_take_mark(struct pf_lineup *lineup, const struct pf_record *mark)
{
    if (!pf_is_mark(mark, PF_MARK_THINNED) || (lineup->thinned_by && !lineup->within))
        return;
    struct pf_value within = pf_record_get(mark, PF_THINNED_WITHIN);
    /* Each shard of a run has a mark of its own, with the same name. */
    bool is_spared =
        within.type == PF_TEXT && (!lineup->within || pf_text_is(within.text, lineup->within));
    free(lineup->thinned_by);
    free(lineup->within);
    lineup->thinned_by = pf_copy_string(pf_slice_of(pf_loose_cause(mark)));
    lineup->within = is_spared ? pf_copy_string(pf_text_slice(within.text)) : NULL;
}

static void leave_out(struct pf_lineup *lineup, struct pf_slice name, int64_t dur)
{
    struct pf_coverage *coverage = &lineup->coverage;
    if (dur == UNFINISHED)
        return;
    if (!coverage->left_out++ || dur > coverage->longest_left_out) {
        coverage->longest_left_out = dur;
        coverage->longest_name.size = 0;
        pf_append(&coverage->longest_name, name);
    }
    coverage->time_left_out += dur;
}

static struct stored_span stored_in(struct pf_slice payload)
{
    struct stored_span stored;
    memcpy(&stored, payload.bytes, sizeof stored);
    return stored;
}

/* `texts` are its name and group. */
static void pick(struct pf_lineup *lineup, struct stored_span span, struct pf_slice texts)
{
    struct pf_buffer *payload = pf_sorter_begin(lineup->spans);
    pf_append(payload, (struct pf_slice){(const char *)&span, sizeof span});
    pf_append(payload, texts);
    uint64_t series = pf_hash_mix(pf_hash_mix(pf_hash(texts), span.name_size),
                                  2 * (uint64_t)span.operation + (span.number == NO_NUMBER));
    pf_sorter_add(lineup->spans,
                  (struct pf_key){series, (uint64_t)span.rank, pf_key_word(span.ts)});
    lineup->coverage.picked++;
    lineup->coverage.has_kernels |= span.is_kernel;
}

static bool is_within(const struct pf_lineup *lineup, const struct pf_path *path)
{
    for (; lineup->within && path; path = path->parent)
        if (pf_text_is(path->name, lineup->within))
            return true;
    return false;
}

static int64_t stated_number(struct pf_lineup *lineup, const struct pf_record *span)
{
    struct pf_value number = pf_field_get(&lineup->sequence, span);
    bool is_stated =
        number.type == PF_INTEGER && number.integer >= 0 && number.integer <= INT64_MAX;
    return is_stated ? (int64_t)number.integer : NO_NUMBER;
}

static bool is_communication(struct pf_lineup *lineup, const struct pf_record *span)
{
    struct pf_value class = pf_field_get(&lineup->class, span);
    /* In MPI's profiling interface, each MPI_ call has its PMPI_ twin inside. */
    return class.type == PF_TEXT && pf_text_is(class.text, "comm") &&
           !pf_slice_starts(pf_text_slice(span->name), "PMPI_");
}

void pf_lineup_add(struct pf_lineup *lineup, const struct pf_record *span, size_t member)
{
    bool is_kernel = pf_field_get(&lineup->device, span).type != PF_NONE;
    bool queues = !is_kernel && span->kind == PF_SPAN && pf_launches_take(lineup->launches, span);
    lineup->coverage.has_queuing_calls |= queues;
    struct pf_name_match name = pf_match_name(&lineup->matcher, span->name);
    bool communicates = name.is_mpi_collective || is_communication(lineup, span);
    if (!(lineup->matcher.pattern ? name.matches_pattern : communicates))
        return;
    if (span->kind != PF_SPAN)
        pf_fail_unnested("lining up begin and end events");

    bool is_trimmed = pf_field_get(&lineup->trimmed, span).type != PF_NONE;
    struct stored_span stored = {
        .turn = {member, span->is_open || is_trimmed ? UNFINISHED : span->dur},
        .rank = span->track->rank,
        .ts = span->ts,
        .number = stated_number(lineup, span),
        .name_size = span->name->size,
        .operation = pf_operation_of(pf_field_get(&lineup->collective, span)),
        .is_communication = communicates,
        .is_kernel = is_kernel,
        .only_queues = queues,
        .is_within = !is_trimmed && is_within(lineup, span->path)};
    lineup->coverage.time += PF_MAX(stored.turn.dur, 0);
    struct pf_buffer *payload = &lineup->payload;
    payload->size = 0;
    pf_append(payload, (struct pf_slice){(const char *)&stored, sizeof stored});
    pf_append(payload, pf_text_slice(span->name));
    pf_append_value(payload, pf_field_get(&lineup->group, span));

    if (is_kernel && pf_launches_ask(lineup->launches, span, pf_buffer_slice(payload)))
        return;
    if (lineup->matcher.pattern || name.is_mpi_collective || stored.operation)
        pick(lineup, stored, pf_slice_from(pf_buffer_slice(payload), sizeof stored));
    else
        leave_out(lineup, pf_text_slice(span->name), stored.turn.dur);
}

/* Ranks start to record at the same place in the program, but their devices lag by unequal numbers
 * of kernels. Those must not be counted. */
static void pick_kernels(struct pf_lineup *lineup)
{
    for (struct pf_launch launch; pf_launches_next(lineup->launches, &launch);) {
        struct stored_span kernel = stored_in(launch.payload);
        struct pf_slice texts = pf_slice_from(launch.payload, sizeof kernel);
        if (kernel.is_communication && !kernel.operation)
            kernel.operation = launch.operation;
        if ((lineup->matcher.pattern || kernel.operation) &&
            !(launch.precedes_trace && kernel.number == NO_NUMBER))
            pick(lineup, kernel, texts);
        else
            leave_out(lineup, (struct pf_slice){texts.bytes, kernel.name_size}, kernel.turn.dur);
    }
}

/* Numbers the calls of the next rank in a series, and returns their count. */
static struct pf_call_count take_rank(struct pf_lineup *lineup)
{
    pf_uint series_and_rank = pf_key_front(&lineup->next_span->key);
    struct pf_call_count count = {0, stored_in(lineup->next_span->payload).turn.member};
    struct pf_key key = {.major = UINT64_MAX, .minor = lineup->next_span->key.middle};
    do {
        struct stored_span stored = stored_in(lineup->next_span->payload);
        uint64_t number = (uint64_t)(stored.number == NO_NUMBER ? count.calls : stored.number);
        lineup->may_be_miscounted |= lineup->thinned_by && stored.number == NO_NUMBER &&
                                     !(lineup->within && stored.is_within);
        /* A large collective runs as several kernels with one sequence number. */
        key.middle = number == key.major ? key.middle + 1 : 0;
        key.major = number;
        pf_append(pf_sorter_begin(lineup->turns),
                  (struct pf_slice){(const char *)&stored.turn, sizeof stored.turn});
        pf_sorter_add(lineup->turns, key);
        count.calls++;
        lineup->next_span = pf_sorter_next(lineup->spans);
    } while (lineup->next_span && pf_key_front(&lineup->next_span->key) == series_and_rank);
    return count;
}

const struct pf_series *pf_lineup_next_series(struct pf_lineup *lineup)
{
    if (!lineup->is_walking) {
        pick_kernels(lineup);
        pf_sorter_rewind(lineup->spans, PF_READ_ONCE);
        lineup->next_span = pf_sorter_next(lineup->spans);
        lineup->is_walking = true;
    }
    if (!lineup->next_span)
        return NULL;

    lineup->text.size = 0;
    pf_append(&lineup->text, pf_slice_from(lineup->next_span->payload, sizeof(struct stored_span)));
    struct stored_span first = stored_in(lineup->next_span->payload);
    struct pf_slice name = {lineup->text.bytes, first.name_size};
    struct pf_series *series = &lineup->series;
    *series = (struct pf_series){name,
                                 pf_slice_from(pf_buffer_slice(&lineup->text), name.size),
                                 first.operation,
                                 first.is_communication,
                                 first.only_queues,
                                 .fewest.calls = INT64_MAX};
    lineup->may_be_miscounted = false;

    pf_sorter_clear(lineup->turns);
    for (uint64_t key = lineup->next_span->key.major;
         lineup->next_span && lineup->next_span->key.major == key; series->ranks++) {
        struct pf_call_count count = take_rank(lineup);
        if (count.calls < series->fewest.calls)
            series->fewest = count;
        if (count.calls > series->most.calls)
            series->most = count;
    }
    if (lineup->may_be_miscounted && series->ranks > 1)
        pf_fail("%s may have dropped some calls of %.*s, which have no sequence numbers, so the "
                "rest cannot be lined up; select by name or rank only, or filter the rows of "
                "pf-skew --by call",
                lineup->thinned_by, PF_SHOW(name));
    pf_sorter_rewind(lineup->turns, PF_READ_ONCE);
    lineup->next_turn = pf_sorter_next(lineup->turns);
    return series;
}

static void take_turns(struct pf_lineup *lineup)
{
    struct pf_key key = lineup->next_turn->key;
    lineup->call_turns.count = 0;
    do {
        struct pf_turn turn;
        memcpy(&turn, lineup->next_turn->payload.bytes, sizeof turn);
        if (turn.dur != UNFINISHED)
            PF_PUSH(lineup->call_turns) = turn;
        lineup->next_turn = pf_sorter_next(lineup->turns);
    } while (lineup->next_turn && pf_key_front(&lineup->next_turn->key) == pf_key_front(&key));
    lineup->call =
        (struct pf_call){(int64_t)key.major, lineup->call_turns.items, lineup->call_turns.count};
}

const struct pf_call *pf_lineup_next_call(struct pf_lineup *lineup)
{
    while (lineup->next_turn) {
        take_turns(lineup);
        if (lineup->call.count > 1)
            return &lineup->call;
        if (lineup->call.count)
            leave_out(lineup, lineup->series.name, lineup->call.turns->dur);
    }
    return NULL;
}
