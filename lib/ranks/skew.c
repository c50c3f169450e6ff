/* For each call that was matched across ranks, finds the rank that came last, and charges it with
 * the time that the others waited. The charges are summed by series of calls, and by rank. */
#include "ranks/skew.h"

#include "base/memo.h"
#include "base/text.h"
#include "causes/call_match.h"
#include "ranks/only_args.h"
#include "record/mark.h"
#include "record/rows.h"
#include "table/order.h"

struct blame {
    int64_t calls, last; /* that it took part in, and was the last in */
    pf_int cost;         /* what the others waited in those, summed over them */
    pf_int delay;        /* by how much it trailed the last but one */
    pf_int waited;
};

struct rank {
    int64_t number;
    const struct pf_text *file; /* if the number is only that file's place in the input */
    struct blame in_all, in_series;
};

struct skew {
    struct pf_consumer consumer, *out, *ordered;
    struct pf_skew_options options;
    struct pf_spill spill; /* half of the memory: the matcher has the rest */
    struct pf_store *store;
    struct pf_call_matcher *matcher;
    struct pf_match_coverage coverage;
    struct pf_rows rows;
    struct pf_pool *pool;
    PF_LIST(struct rank) ranks;
    struct pf_memo places;         /* from a rank's number to its place in that list */
    PF_LIST(struct rank *) blamed; /* those that have been last in this series */
    bool names_files;
    bool has_told_guess[2]; /* that a name is a collective's, and a step's */
    size_t compared, disagreements, queuing_series;
    struct pf_row_builder row;
};

/* What the calls of one series add up to. */
struct totals {
    int64_t calls;
    pf_int shortest, longest, cost, delay;
};

static struct rank *find_rank(const struct skew *skew, int64_t number)
{
    uint32_t place;
    return pf_memo_get(&skew->places, (uint64_t)number, 0, &place) ? &skew->ranks.items[place]
                                                                   : NULL;
}

static bool take_call(struct skew *skew, const struct pf_record *event)
{
    const struct pf_track *track = event->track;
    if (!find_rank(skew, track->rank)) {
        pf_memo_set(&skew->places, (uint64_t)track->rank, 0, (uint32_t)skew->ranks.count);
        PF_PUSH(skew->ranks) = (struct rank){
            track->rank,
            .file = track->rank_is_place ? pf_adopt_text(skew->pool, track->file) : NULL};
        skew->names_files |= track->rank_is_place;
    }
    return pf_call_matcher_take(skew->matcher, event, (struct pf_call_tag){0});
}

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct skew *skew = (struct skew *)consumer;
    if (record->kind <= PF_END)
        take_call(skew, record);
    else if (record->kind == PF_MARK)
        pf_call_matcher_take_mark(skew->matcher, record);
}

/* A span that has only args is picked by its name alone. So once a name was passed over, the rows
 * with that name, file and schema need not be decoded. */
static void put_batch(struct pf_consumer *consumer, struct pf_batch *batch)
{
    struct skew *skew = (struct skew *)consumer;
    uint64_t *passed = pf_allocate(batch->dicts[PF_COLUMN_LABEL].count, sizeof *passed);
    skew->rows.skips_paths = !pf_call_matcher_needs_paths(skew->matcher);
    for (size_t row = 0; row < batch->count; row++) {
        int64_t label = pf_batch_cell(batch, PF_COLUMN_LABEL, row);
        uint64_t ids = (uint64_t)(pf_batch_cell(batch, PF_COLUMN_PART, row) << 32 |
                                  pf_batch_cell(batch, PF_COLUMN_SCHEMA, row));
        if (passed[label] == ids)
            continue;
        struct pf_record record;
        pf_rows_read(&skew->rows, batch, row, &record);
        if (record.kind <= PF_END && !take_call(skew, &record) && skew->rows.skips_paths &&
            pf_has_only_args(record.schema))
            passed[label] = ids;
    }
    free(passed);
}

static void set_rank(struct skew *skew, const struct rank *rank)
{
    pf_row_builder_set(&skew->row, "rank", rank ? pf_integer(rank->number) : pf_none());
    if (skew->names_files)
        pf_row_builder_set(&skew->row, "file",
                           rank && rank->file ? pf_text(rank->file) : pf_none());
}

static void start_series_row(struct skew *skew, const struct pf_call_series *series)
{
    struct pf_row_builder *row = &skew->row;
    pf_row_builder_start(row);
    pf_row_builder_set(row, "name", pf_text(pf_pool_text(row->pool, series->name)));
    pf_row_builder_set(row, "group", pf_text(pf_pool_text(row->pool, series->group)));
}

static void set_totals(struct skew *skew, size_t ranks, const struct totals *totals)
{
    pf_row_builder_set(&skew->row, "ranks", pf_integer(ranks));
    pf_row_builder_set(&skew->row, "shortest", pf_time(totals->shortest));
    pf_row_builder_set(&skew->row, "longest", pf_time(totals->longest));
    pf_row_builder_set(&skew->row, "cost", pf_time(totals->cost));
    pf_row_builder_set(&skew->row, "delay", pf_time(totals->delay));
}

static void put_row(struct skew *skew)
{
    struct pf_record record = {.kind = PF_ROW};
    pf_row_builder_finish(&skew->row, &record);
    pf_put(skew->ordered, &record);
}

/* One kernel may run several operations, so rows of kernels name the operation too. */
static void put_series_row(struct skew *skew, const struct pf_call_series *series)
{
    if (skew->coverage.has_kernels)
        pf_row_builder_set_string(&skew->row, "operation", pf_collective_name(series->collective));
    put_row(skew);
}

/* Returns the last rank, or NULL if all took equally long. */
static struct rank *judge_call(struct skew *skew, const struct pf_matched_call *call,
                               bool longest_is_last, struct totals *totals)
{
    const struct pf_participant *shortest = pf_shortest_of(call), *longest = call->participants,
                                *end = call->participants + call->count;
    for (const struct pf_participant *each = call->participants; each < end; each++)
        longest = each->dur > longest->dur ? each : longest;
    const struct pf_participant *last = longest_is_last ? longest : shortest;
    *totals = (struct totals){1, shortest->dur, longest->dur, .delay = INT64_MAX};
    for (const struct pf_participant *each = call->participants; each < end; each++) {
        int64_t wait = llabs(each->dur - last->dur);
        struct blame *blame = &find_rank(skew, each->rank)->in_all;
        blame->calls++;
        blame->waited += wait;
        totals->cost += wait;
        if (each != last)
            totals->delay = PF_MIN(totals->delay, wait);
    }
    if (!totals->cost)
        return NULL;
    struct rank *rank = find_rank(skew, last->rank);
    if (!rank->in_series.last)
        PF_PUSH(skew->blamed) = rank;
    rank->in_series.last++;
    rank->in_series.cost += totals->cost;
    rank->in_series.delay += totals->delay;
    return rank;
}

/* Puts the row of a series if that is wanted, and adds its blame to that of the whole run. */
static void end_series(struct skew *skew, const struct pf_call_series *series,
                       const struct totals *totals)
{
    struct rank worst = {0};
    for (; skew->blamed.count; skew->blamed.count--) {
        struct rank *rank = PF_LAST(skew->blamed);
        if (rank->in_series.cost > worst.in_series.cost ||
            (rank->in_series.cost == worst.in_series.cost && rank->number < worst.number))
            worst = *rank;
        rank->in_all.last += rank->in_series.last;
        rank->in_all.cost += rank->in_series.cost;
        rank->in_all.delay += rank->in_series.delay;
        rank->in_series = (struct blame){0};
    }
    if (skew->options.rows != PF_SKEW_BY_NAME || !totals->calls)
        return;
    start_series_row(skew, series);
    pf_row_builder_set(&skew->row, "calls", pf_integer(totals->calls));
    set_totals(skew, series->ranks, totals);
    set_rank(skew, worst.in_series.last ? &worst : NULL);
    pf_row_builder_set(&skew->row, "last", pf_integer(worst.in_series.last));
    put_series_row(skew, series);
}

/* Notes the first series that ranks called unequally often. A group need not hold every rank. */
static void check_counts(struct skew *skew, const struct pf_call_series *series)
{
    bool is_uneven = series->fewest.calls != series->most.calls;
    bool lacks_ranks = !series->group.size && series->ranks < skew->ranks.count;
    if (!(is_uneven || lacks_ranks) || skew->disagreements++)
        return;
    if (is_uneven)
        pf_note_uneven_series(series);
    else
        pf_note("ranks disagree on the count of %.*s: only %zu of %zu have any",
                PF_SHOW(series->name), series->ranks, skew->ranks.count);
    if (!series->group.size && pf_starts_in_any_case(series->name, "MPI_"))
        pf_note("the trace names no communicators; if the run has several, calls were compared "
                "that never met, and the figures are wrong");
}

/* A wrong guess blames the quickest rank, so the first guess of each kind is told. */
static bool is_longest_last(struct skew *skew, const struct pf_call_series *series)
{
    if (skew->options.last != PF_LAST_BY_NAME)
        return skew->options.last == PF_LAST_LONGEST;
    if (series->is_communication)
        return false;
    bool is_step = pf_is_named_like_a_step(series->name);
    if (is_step && !skew->has_told_guess[is_step])
        pf_note("%.*s is taken for a step, in which the last rank spends most; if the ranks wait "
                "for each other in it, add --last shortest",
                PF_SHOW(series->name));
    else if (!skew->has_told_guess[is_step])
        pf_note("%.*s is taken for a collective, in which the last rank spends least; if it is "
                "work that the others wait for, add --last longest",
                PF_SHOW(series->name));
    skew->has_told_guess[is_step] = true;
    return is_step;
}

static void judge_series(struct skew *skew, const struct pf_call_series *series)
{
    if (series->thinned_by)
        pf_fail("%s may have dropped some calls of %.*s, which have no sequence numbers, so the "
                "rest cannot be lined up; select by name or rank only, or filter the rows of "
                "pf-skew --by call",
                series->thinned_by, PF_SHOW(series->name));
    bool longest_is_last = is_longest_last(skew, series);
    check_counts(skew, series);
    if (series->only_queues && !skew->queuing_series++)
        pf_note("%.*s only queues the work, so its time shows no waiting; match its kernels",
                PF_SHOW(series->name));

    struct totals sum = {0}, one;
    for (const struct pf_matched_call *call; (call = pf_call_matcher_next_call(skew->matcher));) {
        const struct rank *last = judge_call(skew, call, longest_is_last, &one);
        sum = (struct totals){sum.calls + 1, sum.shortest + one.shortest, sum.longest + one.longest,
                              sum.cost + one.cost, sum.delay + one.delay};
        skew->compared++;
        if (skew->options.rows == PF_SKEW_BY_CALL) {
            start_series_row(skew, series);
            pf_row_builder_set(&skew->row, "call", pf_integer(call->number));
            set_totals(skew, call->count, &one);
            set_rank(skew, last);
            put_series_row(skew, series);
        }
    }
    end_series(skew, series, &sum);
}

static void put_rank_row(struct skew *skew, const struct rank *rank)
{
    struct pf_row_builder *row = &skew->row;
    pf_row_builder_start(row);
    set_rank(skew, rank);
    pf_row_builder_set(row, "calls", pf_integer(rank->in_all.calls));
    pf_row_builder_set(row, "last", pf_integer(rank->in_all.last));
    pf_row_builder_set(row, "cost", pf_time(rank->in_all.cost));
    pf_row_builder_set(row, "delay", pf_time(rank->in_all.delay));
    pf_row_builder_set(row, "waited", pf_time(rank->in_all.waited));
    put_row(skew);
}

static _Noreturn void fail_empty(const struct skew *skew)
{
    const struct pf_match_coverage *coverage = &skew->coverage;
    if (!skew->ranks.count)
        pf_fail("the input has no spans; a saved profile keeps no single calls, so give the spans "
                "themselves");
    if (skew->ranks.count == 1)
        pf_fail("it takes two ranks to compare, and the input has only rank %lld; read the files "
                "of several, and see that pf-info gives each a rank of its own",
                (long long)skew->ranks.items->number);
    if (coverage->picked)
        pf_fail("no call that matches was finished by two ranks of one group; see that pf-info "
                "finds the run whole");
    if (skew->options.match)
        pf_fail("no span has a name that matches '%s'; pf-reduce lists the names",
                skew->options.match);
    if (coverage->left_out)
        pf_fail("no communication, such as %.*s, is known to be a synchronising collective; name "
                "the calls with --match",
                PF_SHOW(pf_buffer_slice(&coverage->longest_name)));
    if (coverage->has_queuing_calls)
        pf_fail("the host's calls only queue the collectives, and their kernels are not here; "
                "record the GPU's activity too");
    pf_fail(
        "no span is known to be communication; name the calls with --match, or parse the traces "
        "again if these records come from pf 0.1.0 or --raw");
}

/* Notes the ranks and spans that were not compared, as the real cause may be among them. */
static void tell_coverage(const struct skew *skew)
{
    const struct pf_match_coverage *coverage = &skew->coverage;
    if (coverage->world_size > (int64_t)skew->ranks.count)
        pf_note_missing_ranks((int64_t)skew->ranks.count, coverage->world_size);
    pf_note_left_out(coverage, skew->options.match);
}

static void close_skew(struct pf_consumer *consumer)
{
    struct skew *skew = (struct skew *)consumer;
    struct pf_order order = {.top = skew->options.top};
    pf_order_add(&order, pf_slice_of("cost"), true);
    /* Ranks are listed as they came, so ties among them would depend on the order of the input. */
    if (skew->options.rows == PF_SKEW_BY_RANK)
        pf_order_add(&order, pf_slice_of("rank"), false);
    skew->ordered = pf_ordering_open(&order, skew->spill, skew->out);

    for (const struct pf_call_series *series;
         (series = pf_call_matcher_next_series(skew->matcher));)
        judge_series(skew, series);
    if (!skew->compared && !skew->options.may_find_nothing)
        fail_empty(skew);
    tell_coverage(skew);
    if (skew->disagreements > 1)
        pf_note("they disagree on %zu more name%s", skew->disagreements - 1,
                pf_plural((int64_t)skew->disagreements - 1));
    for (size_t i = 0; i < skew->ranks.count && skew->options.rows == PF_SKEW_BY_RANK; i++)
        if (skew->ranks.items[i].in_all.calls)
            put_rank_row(skew, &skew->ranks.items[i]);

    pf_close(skew->ordered);
    pf_order_release(&order);
    pf_row_builder_release(&skew->row);
    pf_call_matcher_free(skew->matcher);
    pf_store_free(skew->store);
    pf_rows_release(&skew->rows);
    pf_pool_free(skew->pool);
    free(skew->ranks.items);
    free(skew->places.slots);
    free(skew->blamed.items);
    free(skew->coverage.longest_name.bytes);
    free(skew);
}

struct pf_consumer *pf_skew_open(const struct pf_skew_options *options, struct pf_spill spill,
                                 struct pf_consumer *out)
{
    struct skew *skew = PF_NEW(struct skew);
    *skew = (struct skew){.consumer = {.put = put, .close = close_skew, .put_batch = put_batch},
                          .out = out,
                          .options = *options,
                          .spill = pf_spill_share(spill, 2),
                          .pool = pf_pool_new()};
    skew->store = pf_store_new(skew->spill);
    skew->matcher = pf_call_matcher_new(options->match, &skew->coverage, skew->store);
    return &skew->consumer;
}
