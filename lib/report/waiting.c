/* Which rank the others wait for. */
#include "profile/reduce.h"
#include "ranks/skew.h"
#include "report/sections.h"

struct blame {
    double ranks, waited;                  /* of all */
    double rank, calls, last, cost, delay; /* of the costliest */
};

static void look_at_skew(void *reader, const struct pf_record *row)
{
    struct blame *blame = reader;
    if (!blame->ranks)
        *blame = (struct blame){.rank = pf_figure(row, "rank"),
                                pf_figure(row, "calls"),
                                pf_figure(row, "last"),
                                pf_figure(row, "cost"),
                                pf_figure(row, "delay")};
    blame->ranks++;
    blame->waited += pf_figure(row, "waited");
}

/* Some rank is always the costliest, so it is blamed only for far more than an even share. */
static bool stands_out(double share, double ranks)
{
    return share >= PF_MIN(PF_MAX(2 / ranks, 0.25), 0.7);
}

static void judge(struct pf_report *report, const struct blame *blame)
{
    pf_verdict *findings = &report->findings;
    double each = blame->waited / blame->ranks, share = blame->cost / blame->waited;
    pf_verdict_add(findings, PF_SECTION_WAITING, "pf-skew");
    pf_say(findings,
           "In collectives, a rank waits {} for the others on average, which is {} of the run.",
           PF_SAY_TIME(each), PF_SAY_SHARE(each, report->length));
    if (each < 0.01 * (double)report->length) {
        pf_say(findings, " That is too little to matter.");
    } else if (!stands_out(share, blame->ranks)) {
        pf_say(findings, " No one rank is to blame: the costliest, rank {}, causes {} of it.",
               PF_SAY_COUNT(blame->rank, NULL), PF_SAY_SHARE(share, 1));
    } else {
        pf_say(findings, " Rank {} causes {} of it, by coming last to {} of {}.",
               PF_SAY_COUNT(blame->rank, NULL), PF_SAY_SHARE(share, 1),
               PF_SAY_COUNT(blame->last, NULL), PF_SAY_COUNT(blame->calls, "call"));
        bool is_alone = blame->delay >= blame->cost / (blame->ranks - 1) / 2;
        pf_say(findings,
               is_alone ? " It trails the last but one by {} in all."
                        : " Other ranks are nearly as late, though: it trails the last but one by "
                          "only {} in all.",
               PF_SAY_TIME(blame->delay));
    }
    pf_report_say_notes(report);
}

/* After a filter, calls may no longer line up. */
static void compare_collectives(struct pf_report *report)
{
    if (report->filter || report->is_loose)
        return;
    struct blame blame = {0};
    struct pf_html_table table = pf_report_table(
        report, PF_TABLE_BYTES,
        "rank: The rank\n"
        "calls: Its collectives that were compared with the other ranks'\n"
        "last: Those to which it came last\n"
        "cost: What the others waited in those, summed over the ranks\n"
        "delay: By how much it trailed the last but one: what mending this rank alone would save\n"
        "waited: Its own waiting\n"
        "file: The file of that rank\n",
        look_at_skew, &blame);
    pf_report_feed(report, pf_skew_open(&(struct pf_skew_options){.may_find_nothing = true},
                                        report->spill, &table.input));
    pf_report_add_table(report, PF_SECTION_WAITING, &table, "pf-skew");
    if (blame.ranks > 0)
        judge(report, &blame);
}

/* The rows come longest first. */
struct waits {
    double sum, greatest, rank;
    struct pf_buffer cause, call;
};

static void look_at_waits(void *reader, const struct pf_record *row)
{
    struct waits *waits = reader;
    if (waits->sum == 0) {
        waits->greatest = pf_figure(row, "sum");
        waits->rank = pf_figure(row, "waits_for");
        waits->cause.size = waits->call.size = 0;
        pf_append_string(&waits->cause, pf_wording(row, "cause"));
        pf_append_string(&waits->call, pf_wording(row, "name"));
    }
    waits->sum += pf_figure(row, "sum");
}

static void add_waits(struct pf_report *report, const char *by, const char *command,
                      struct waits *waits)
{
    struct pf_profile_options options = {
        {by, "wait", .is_quiet = true}, .stats = "count,sum,max", .sort = "sum"};
    struct pf_html_table table = pf_report_table(report, PF_TABLE_BYTES / 2,
                                                 "waits_for: The rank that was waited for\n"
                                                 "name: The call that waited\n"
                                                 "cause: Why it waited, as pf-link names it\n"
                                                 "count: The calls that were measured\n"
                                                 "sum: Their waiting, over all ranks\n"
                                                 "max: The longest wait\n",
                                                 look_at_waits, waits);
    pf_report_feed_some(report, "wait >= 0",
                        pf_profile_open(&options, report->spill, &table.input));
    pf_report_add_table(report, PF_SECTION_WAITING, &table, command);
}

static const char *explain(const char *cause)
{
    static const char *const causes[][2] = {
        {"late_sender", "for a message that was sent late"},
        {"late_receiver", "for a receiver that came late"},
        {"wait_barrier", "for the last rank to reach a barrier"},
        {"wait_nxn", "for the last rank to reach a collective"},
        {"late_broadcast", "for a root that came late"},
        {"early_reduce", "at the root, for the others' data"},
    };
    for (size_t i = 0; i < PF_COUNT(causes); i++)
        if (strcmp(cause, causes[i][0]) == 0)
            return causes[i][1];
    return "for another rank";
}

/* A rank may be late because it waited for another, so this says who is waited for, not who is to
 * blame. */
static void measure_messages(struct pf_report *report)
{
    static const char command[] =
        "pf-link | pf-reduce --value wait --by waits_for --stats count,sum,max";
    struct waits by_rank = {0}, by_call = {0};
    pf_verdict *findings = &report->findings;
    add_waits(report, "waits_for", command, &by_rank);
    add_waits(report, "name,cause", "pf-link | pf-reduce --value wait --by name,cause", &by_call);
    double each = by_rank.sum / (double)report->ranks;
    pf_verdict_add(findings, PF_SECTION_WAITING, command);
    pf_say(findings, "A rank waits {} for the others on average, which is {} of the run.",
           PF_SAY_TIME(each), PF_SAY_SHARE(each, report->length));
    if (each < 0.01 * (double)report->length) {
        pf_say(findings, " That is too little to matter.");
    } else {
        double share = by_rank.greatest / by_rank.sum;
        pf_say(findings,
               stands_out(share, (double)report->ranks)
                   ? " Rank {} is waited for most, with {} of that."
                   : " No one rank stands out: rank {} is waited for most, with {} of that.",
               PF_SAY_COUNT(by_rank.rank, NULL), PF_SAY_SHARE(share, 1));
        pf_say(findings, " Of all waiting, {} is in {}, {}.",
               PF_SAY_SHARE(by_call.greatest, by_call.sum),
               PF_SAY_NAME(pf_buffer_string(&by_call.call)),
               PF_SAY_TEXT(explain(pf_buffer_string(&by_call.cause))));
    }
    report->notes.size = 0;
    pf_append(&report->notes, pf_buffer_slice(&report->link_notes));
    pf_report_say_notes(report);
    free(by_rank.cause.bytes);
    free(by_rank.call.bytes);
    free(by_call.cause.bytes);
    free(by_call.call.bytes);
}

void pf_report_waiting(struct pf_report *report)
{
    if (report->ranks < 2 || !report->has_communication || !report->length)
        return;
    if ((report->has_messages || !report->lanes->stream_count) &&
        pf_report_has_linked(report, "waits_for"))
        measure_messages(report);
    else
        compare_collectives(report);
}
