#include "ranks/skew.h"

#include "base/units.h"
#include "causes/call_match.h"
#include "record/mark.h"
#include "record/short_name.h"
#include "table/order.h"

struct blame {
    int64_t calls, last; /* that it took part in, and was the last in */
    pf_int cost;         /* what the others waited in those, summed over them */
    pf_int delay;        /* by how much it trailed the last but one */
    pf_int waited;
};

struct member {
    int64_t rank;
    const struct pf_text *file; /* if only its place gave it a rank */
    struct blame in_all, in_series;
};

struct skew {
    struct pf_consumer consumer, *out, *ordered;
    struct pf_skew_options options;
    struct pf_spill spill; /* half of the memory: the lineup has the rest */
    struct pf_lineup *lineup;
    struct pf_pool *pool;
    PF_LIST(struct member) members;
    struct pf_index by_rank;
    PF_LIST(size_t) blamed; /* the members that have been last in this series */
    bool names_files;
    bool has_assumed[2]; /* a collective, and a step */
    size_t compared, disagreements, queuing_series;
    int64_t world_size;
    struct pf_row_builder row;
};

/* What the calls of one series add up to. */
struct totals {
    int64_t calls;
    pf_int shortest, longest, cost, delay;
};

static size_t member_of(struct skew *skew, const struct pf_track *track)
{
    uint64_t hash = pf_hash_mix((uint64_t)track->rank, 0);
    for (struct pf_probe probe = pf_probe(&skew->by_rank, hash); pf_probe_next(&probe);)
        if (skew->members.items[probe.item].rank == track->rank)
            return probe.item;
    pf_index_add(&skew->by_rank, hash, skew->members.count);
    PF_PUSH(skew->members) = (struct member){
        .rank = track->rank,
        .file = track->rank_is_place ? pf_adopt_text(skew->pool, track->file) : NULL};
    skew->names_files |= track->rank_is_place;
    return skew->members.count - 1;
}

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct skew *skew = (struct skew *)consumer;
    struct pf_file_facts facts;
    if (record->kind <= PF_END)
        pf_lineup_add(skew->lineup, record, member_of(skew, record->track));
    else if (pf_read_file_mark(record, &facts))
        skew->world_size = PF_MAX(skew->world_size, facts.world_size);
    else if (record->kind == PF_MARK)
        pf_lineup_take_mark(skew->lineup, record);
}

static void set_member(struct skew *skew, const struct member *member)
{
    pf_row_builder_set(&skew->row, "rank", member ? pf_integer(member->rank) : pf_none());
    if (skew->names_files)
        pf_row_builder_set(&skew->row, "file",
                           member && member->file ? pf_text(member->file) : pf_none());
}

static void start_series_row(struct skew *skew, const struct pf_series *series)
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

/* One kernel may serve several operations, and then its name does not tell the rows apart. */
static void put_series_row(struct skew *skew, const struct pf_series *series)
{
    if (pf_lineup_coverage(skew->lineup)->has_kernels)
        pf_row_builder_set_string(&skew->row, "operation", pf_operation_name(series->operation));
    put_row(skew);
}

/* Returns the last rank's member, or NULL if all took equally long. */
static struct member *judge_call(struct skew *skew, const struct pf_call *call,
                                 bool longest_is_last, struct totals *totals)
{
    const struct pf_turn *shortest = call->turns, *longest = call->turns,
                         *end = call->turns + call->count;
    for (const struct pf_turn *turn = call->turns; turn < end; turn++) {
        shortest = turn->dur < shortest->dur ? turn : shortest;
        longest = turn->dur > longest->dur ? turn : longest;
    }
    const struct pf_turn *last = longest_is_last ? longest : shortest;
    *totals = (struct totals){1, shortest->dur, longest->dur, .delay = INT64_MAX};
    for (const struct pf_turn *turn = call->turns; turn < end; turn++) {
        int64_t wait = llabs(turn->dur - last->dur);
        struct blame *blame = &skew->members.items[turn->member].in_all;
        blame->calls++;
        blame->waited += wait;
        totals->cost += wait;
        if (turn != last)
            totals->delay = PF_MIN(totals->delay, wait);
    }
    if (!totals->cost)
        return NULL;
    struct member *member = &skew->members.items[last->member];
    if (!member->in_series.last)
        PF_PUSH(skew->blamed) = last->member;
    member->in_series.last++;
    member->in_series.cost += totals->cost;
    member->in_series.delay += totals->delay;
    return member;
}

/* Puts the row of a series if that is wanted, and adds its blame to that of the whole run. */
static void end_series(struct skew *skew, const struct pf_series *series,
                       const struct totals *totals)
{
    struct member worst = {0};
    for (; skew->blamed.count; skew->blamed.count--) {
        struct member *member = &skew->members.items[PF_LAST(skew->blamed)];
        if (member->in_series.cost > worst.in_series.cost ||
            (member->in_series.cost == worst.in_series.cost && member->rank < worst.rank))
            worst = *member;
        member->in_all.last += member->in_series.last;
        member->in_all.cost += member->in_series.cost;
        member->in_all.delay += member->in_series.delay;
        member->in_series = (struct blame){0};
    }
    if (skew->options.rows != PF_SKEW_BY_NAME || !totals->calls)
        return;
    start_series_row(skew, series);
    pf_row_builder_set(&skew->row, "calls", pf_integer(totals->calls));
    set_totals(skew, series->ranks, totals);
    set_member(skew, worst.in_series.last ? &worst : NULL);
    pf_row_builder_set(&skew->row, "last", pf_integer(worst.in_series.last));
    put_series_row(skew, series);
}

/* A group need not hold every rank. */
static void check_counts(struct skew *skew, const struct pf_series *series)
{
    bool is_uneven = series->fewest.calls != series->most.calls;
    bool lacks_ranks = !series->group.size && series->ranks < skew->members.count;
    if (!(is_uneven || lacks_ranks) || skew->disagreements++)
        return;
    if (is_uneven)
        pf_note("ranks disagree on the count of %.*s: rank %lld has %lld and rank %lld has %lld; "
                "each call is compared among the ranks that have it",
                PF_SHOW(series->name), (long long)skew->members.items[series->fewest.member].rank,
                (long long)series->fewest.calls,
                (long long)skew->members.items[series->most.member].rank,
                (long long)series->most.calls);
    else
        pf_note("ranks disagree on the count of %.*s: only %zu of %zu have any",
                PF_SHOW(series->name), series->ranks, skew->members.count);
}

/* A wrong guess blames the quickest rank, so the first guess of each kind is told. */
static bool is_longest_last(struct skew *skew, const struct pf_series *series)
{
    if (skew->options.last != PF_LAST_BY_NAME)
        return skew->options.last == PF_LAST_LONGEST;
    if (series->is_communication)
        return false;
    bool is_step = pf_is_named_like_a_step(series->name);
    if (is_step && !skew->has_assumed[is_step])
        pf_note("%.*s is taken for a step, in which the last rank spends most; if the ranks wait "
                "for each other in it, add --last shortest",
                PF_SHOW(series->name));
    else if (!skew->has_assumed[is_step])
        pf_note("%.*s is taken for a collective, in which the last rank spends least; if it is "
                "work that the others wait for, add --last longest",
                PF_SHOW(series->name));
    skew->has_assumed[is_step] = true;
    return is_step;
}

static void judge_series(struct skew *skew, const struct pf_series *series)
{
    bool longest_is_last = is_longest_last(skew, series);
    check_counts(skew, series);
    if (series->only_queues && !skew->queuing_series++)
        pf_note("%.*s only queues the work, so its time shows no waiting; match its kernels",
                PF_SHOW(series->name));

    struct totals sum = {0}, one;
    for (const struct pf_call *call; (call = pf_lineup_next_call(skew->lineup));) {
        const struct member *last = judge_call(skew, call, longest_is_last, &one);
        sum = (struct totals){sum.calls + 1, sum.shortest + one.shortest, sum.longest + one.longest,
                              sum.cost + one.cost, sum.delay + one.delay};
        skew->compared++;
        if (skew->options.rows == PF_SKEW_BY_CALL) {
            start_series_row(skew, series);
            pf_row_builder_set(&skew->row, "call", pf_integer(call->number));
            set_totals(skew, call->count, &one);
            set_member(skew, last);
            put_series_row(skew, series);
        }
    }
    end_series(skew, series, &sum);
}

static void put_member_row(struct skew *skew, const struct member *member)
{
    struct pf_row_builder *row = &skew->row;
    pf_row_builder_start(row);
    set_member(skew, member);
    pf_row_builder_set(row, "calls", pf_integer(member->in_all.calls));
    pf_row_builder_set(row, "last", pf_integer(member->in_all.last));
    pf_row_builder_set(row, "cost", pf_time(member->in_all.cost));
    pf_row_builder_set(row, "delay", pf_time(member->in_all.delay));
    pf_row_builder_set(row, "waited", pf_time(member->in_all.waited));
    put_row(skew);
}

static _Noreturn void fail_empty(const struct skew *skew)
{
    const struct pf_coverage *coverage = pf_lineup_coverage(skew->lineup);
    if (!skew->members.count)
        pf_fail("the input has no spans; a saved profile keeps no single calls, so give the spans "
                "themselves");
    if (skew->members.count == 1)
        pf_fail("it takes two ranks to compare, and the input has only rank %lld; read the files "
                "of several, and see that pf-info gives each a rank of its own",
                (long long)skew->members.items->rank);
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

/* The rank that is blamed is only the worst of those read, in the calls that were compared. */
static void tell_coverage(const struct skew *skew)
{
    const struct pf_coverage *coverage = pf_lineup_coverage(skew->lineup);
    if (skew->world_size > (int64_t)skew->members.count)
        pf_note("only %zu of the run's %lld ranks are here; they may all be waiting for another",
                skew->members.count, (long long)skew->world_size);
    if (!coverage->left_out)
        return;
    struct pf_buffer amount = {0}, scratch = {0};
    pf_append_duration(&amount, coverage->time_left_out);
    pf_append_string(&amount, " of ");
    pf_append_duration(&amount, coverage->time);
    struct pf_slice name = pf_short_name(pf_buffer_slice(&coverage->longest_name), &scratch);
    pf_note("left out %s %s: %lld span%s, such as %.*s, %s", pf_buffer_string(&amount),
            skew->options.match ? "in the spans that match" : "of communication",
            (long long)coverage->left_out, pf_plural(coverage->left_out), PF_SHOW(name),
            skew->options.match ? "with no counterpart on another rank"
                                : "not known to synchronise or with no counterpart");
    free(amount.bytes);
    free(scratch.bytes);
}

static void close_skew(struct pf_consumer *consumer)
{
    struct skew *skew = (struct skew *)consumer;
    struct pf_order order = {.top = skew->options.top};
    pf_order_add(&order, pf_slice_of("cost"), true);
    /* Series come in the same order however the input was cut up, but members do not. */
    if (skew->options.rows == PF_SKEW_BY_RANK)
        pf_order_add(&order, pf_slice_of("rank"), false);
    skew->ordered = pf_ordering_open(&order, skew->spill, skew->out);

    for (const struct pf_series *series; (series = pf_lineup_next_series(skew->lineup));)
        judge_series(skew, series);
    if (!skew->compared)
        fail_empty(skew);
    tell_coverage(skew);
    if (skew->disagreements > 1)
        pf_note("they disagree on %zu more name%s", skew->disagreements - 1,
                pf_plural((int64_t)skew->disagreements - 1));
    for (size_t i = 0; i < skew->members.count && skew->options.rows == PF_SKEW_BY_RANK; i++)
        if (skew->members.items[i].in_all.calls)
            put_member_row(skew, &skew->members.items[i]);

    pf_close(skew->ordered);
    pf_order_release(&order);
    pf_row_builder_release(&skew->row);
    pf_lineup_free(skew->lineup);
    pf_pool_free(skew->pool);
    free(skew->members.items);
    free(skew->by_rank.slots);
    free(skew->blamed.items);
    free(skew);
}

struct pf_consumer *pf_skew_open(const struct pf_skew_options *options, struct pf_spill spill,
                                 struct pf_consumer *out)
{
    struct skew *skew = PF_NEW(struct skew);
    *skew = (struct skew){.consumer = {.put = put, .close = close_skew},
                          .out = out,
                          .options = *options,
                          .spill = pf_spill_share(spill, 2),
                          .pool = pf_pool_new(),
                          .lineup = pf_lineup_new(options->match, pf_spill_share(spill, 2))};
    return &skew->consumer;
}
