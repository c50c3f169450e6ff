#include "analysis/skew.h"

#include "analysis/collective.h"
#include "analysis/lineup.h"
#include "model/draft.h"
#include "store/order.h"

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
    struct pf_call_matcher matcher;
    struct pf_lineup *lineup;
    struct pf_pool *pool;
    PF_LIST(struct member) members;
    struct pf_index by_rank;
    PF_LIST(size_t) blamed; /* the members that have been last in this series */
    bool names_files, has_guessed;
    size_t matched, compared, disagreements;
    struct pf_draft row;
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
    if (record->kind > PF_END)
        return;
    size_t member = member_of(skew, record->track);
    if (!pf_call_matches(&skew->matcher, record))
        return;
    if (record->kind != PF_SPAN)
        pf_fail_unnested("lining up begin and end events");
    pf_lineup_add(skew->lineup, record, member);
    skew->matched++;
}

static void set_member(struct skew *skew, const struct member *member)
{
    pf_draft_set(&skew->row, "rank", member ? pf_integer(member->rank) : pf_none());
    if (skew->names_files)
        pf_draft_set(&skew->row, "file",
                     member && member->file ? pf_text(member->file) : pf_none());
}

static void start_series_row(struct skew *skew, const struct pf_series *series)
{
    struct pf_draft *row = &skew->row;
    pf_draft_start(row);
    pf_draft_set(row, "name", pf_text(pf_pool_text(row->pool, series->name)));
    pf_draft_set(row, "group", pf_text(pf_pool_text(row->pool, series->group)));
}

static void set_totals(struct skew *skew, size_t ranks, const struct totals *totals)
{
    pf_draft_set(&skew->row, "ranks", pf_integer(ranks));
    pf_draft_set(&skew->row, "shortest", pf_time(totals->shortest));
    pf_draft_set(&skew->row, "longest", pf_time(totals->longest));
    pf_draft_set(&skew->row, "cost", pf_time(totals->cost));
    pf_draft_set(&skew->row, "delay", pf_time(totals->delay));
}

static void put_row(struct skew *skew)
{
    struct pf_record record = {.kind = PF_ROW};
    pf_draft_finish(&skew->row, &record);
    pf_put(skew->ordered, &record);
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
    pf_draft_set(&skew->row, "calls", pf_integer(totals->calls));
    set_totals(skew, series->ranks, totals);
    set_member(skew, worst.in_series.last ? &worst : NULL);
    pf_draft_set(&skew->row, "last", pf_integer(worst.in_series.last));
    put_row(skew);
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

/* A wrong guess blames the quickest rank, so the first guess is told. */
static bool is_longest_last(struct skew *skew, const struct pf_series *series)
{
    if (skew->options.last != PF_LAST_BY_NAME)
        return skew->options.last == PF_LAST_LONGEST;
    char *name = pf_copy_string(series->name);
    enum pf_call_kind kind = pf_kind_of_call(&skew->matcher, name);
    free(name);
    if (kind == PF_CALL_UNKNOWN && !skew->has_guessed)
        pf_note(
            "%.*s is taken for a collective, in which the last rank spends least; if it is work "
            "that the others wait for, add --last longest",
            PF_SHOW(series->name));
    skew->has_guessed |= kind == PF_CALL_UNKNOWN;
    return kind == PF_CALL_STEP;
}

static void judge_series(struct skew *skew, const struct pf_series *series)
{
    bool longest_is_last = is_longest_last(skew, series);
    check_counts(skew, series);

    struct totals sum = {0}, one;
    for (const struct pf_call *call; (call = pf_lineup_next_call(skew->lineup));) {
        if (call->count < 2)
            continue;
        const struct member *last = judge_call(skew, call, longest_is_last, &one);
        sum = (struct totals){sum.calls + 1, sum.shortest + one.shortest, sum.longest + one.longest,
                              sum.cost + one.cost, sum.delay + one.delay};
        skew->compared++;
        if (skew->options.rows == PF_SKEW_BY_CALL) {
            start_series_row(skew, series);
            pf_draft_set(&skew->row, "call", pf_integer(call->number));
            set_totals(skew, call->count, &one);
            set_member(skew, last);
            put_row(skew);
        }
    }
    end_series(skew, series, &sum);
}

static void put_member_row(struct skew *skew, const struct member *member)
{
    struct pf_draft *row = &skew->row;
    pf_draft_start(row);
    set_member(skew, member);
    pf_draft_set(row, "calls", pf_integer(member->in_all.calls));
    pf_draft_set(row, "last", pf_integer(member->in_all.last));
    pf_draft_set(row, "cost", pf_time(member->in_all.cost));
    pf_draft_set(row, "delay", pf_time(member->in_all.delay));
    pf_draft_set(row, "waited", pf_time(member->in_all.waited));
    put_row(skew);
}

static _Noreturn void fail_empty(const struct skew *skew)
{
    if (skew->matched)
        pf_fail("no call that matches was finished by two ranks; read the files of several, and "
                "see that pf-info gives each a rank of its own");
    if (!skew->members.count)
        pf_fail("the input has no spans; a saved profile keeps no single calls, so give the spans "
                "themselves");
    if (skew->options.match)
        pf_fail("no span has a name that matches '%s'; pf-reduce lists the names",
                skew->options.match);
    if (skew->matcher.near_miss)
        pf_fail(
            "no span is a synchronising MPI or NCCL collective: %s only queues the work, and no "
            "kernel says that it is one; name the calls with --match, such as '^nccl.*Kernel'",
            skew->matcher.near_miss);
    pf_fail("no span is a synchronising MPI or NCCL collective; name the calls with --match");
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
    if (skew->disagreements > 1)
        pf_note("they disagree on %zu more name%s", skew->disagreements - 1,
                pf_plural((int64_t)skew->disagreements - 1));
    for (size_t i = 0; i < skew->members.count && skew->options.rows == PF_SKEW_BY_RANK; i++)
        if (skew->members.items[i].in_all.calls)
            put_member_row(skew, &skew->members.items[i]);

    pf_close(skew->ordered);
    pf_order_release(&order);
    pf_draft_release(&skew->row);
    pf_lineup_free(skew->lineup);
    pf_call_matcher_release(&skew->matcher);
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
    *skew = (struct skew){.consumer = {put, close_skew},
                          .out = out,
                          .options = *options,
                          .spill = pf_spill_share(spill, 2),
                          .pool = pf_pool_new(),
                          .lineup = pf_lineup_new(pf_spill_share(spill, 2))};
    pf_call_matcher_init(&skew->matcher, options->match);
    return &skew->consumer;
}
