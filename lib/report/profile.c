/* Where the time goes: by name, by rank, and outside any span. */
#include "profile/imbalance.h"
#include "profile/reduce.h"
#include "ranks/idle.h"
#include "record/link_fields.h"
#include "report/sections.h"

#define REDUCE_UNNUMBERED \
    "pf-where --set 'stem=sub(/#[0-9]+$/, \"#N\", name)' | pf-reduce --by stem"

struct busiest {
    struct pf_leaders host, device, timers;
};

static void look_at_profile(void *reader, const struct pf_record *row)
{
    struct busiest *busiest = reader;
    const char *name = pf_wording(row, "name");
    if (pf_record_get(row, "self").type == PF_NONE)
        pf_leaders_add(&busiest->timers, name, pf_figure(row, "total") + pf_figure(row, "sum"));
    else
        pf_leaders_add(strncmp(pf_wording(row, PF_ON), "GPU", 3) == 0 ? &busiest->device
                                                                      : &busiest->host,
                       name, pf_figure(row, "self"));
}

/* Apart, numbered steps would each look small, and would crowd all else out of the table. */
void pf_report_profile(struct pf_report *report)
{
    static const struct pf_profile_options options = {.grouping.is_quiet = true};
    struct busiest busiest = {0};
    struct pf_html_table table =
        pf_report_table(report, PF_PROFILE_BYTES,
                        "name: The function, kernel, task or timer\n"
                        "on: Where it ran\n"
                        "count: Its calls\n"
                        "total: Its time with its callees; a call within itself counts once\n"
                        "sum: The durations of its calls, added up\n"
                        "self: Its time without its callees\n"
                        "min: Its shortest call\n"
                        "mean: Its mean call\n"
                        "max: Its longest call\n",
                        look_at_profile, &busiest);
    bool has_numbered =
        pf_report_feed_unnumbered(report, pf_profile_open(&options, report->spill, &table.input));
    const char *command = has_numbered ? REDUCE_UNNUMBERED : "pf-reduce";
    pf_report_add_table(report, PF_SECTION_PROFILE, &table, command);
    report->host_time = busiest.host.sum;

    pf_verdict *findings = &report->findings;
    if (busiest.device.list->name) {
        pf_verdict_add(findings, PF_SECTION_PROFILE, "pf-where 'device >= 0' | pf-reduce");
        pf_say(findings, "The work on GPUs adds up to {}. The largest shares go to ",
               PF_SAY_TIME(busiest.device.sum));
        pf_leaders_say(&busiest.device, findings, true);
        pf_say(findings, ".");
    }
    if (busiest.host.list->name) {
        pf_verdict_add(findings, PF_SECTION_PROFILE,
                       has_numbered ? REDUCE_UNNUMBERED " --sort self" : "pf-reduce --sort self");
        pf_say(
            findings, "The {} on {}{} add up to {}. The largest shares{} go to ",
            PF_SAY_TEXT(report->has_steps ? "tasks" : "calls"),
            PF_SAY_COUNT(report->lanes->thread_count,
                         report->lanes->stream_count ? "host thread" : "thread"),
            PF_SAY_TEXT(report->lanes->has_async ? " and the async spans, which may overlap," : ""),
            PF_SAY_TIME(busiest.host.sum),
            PF_SAY_TEXT(report->has_steps ? "" : ", not counting callees,"));
        pf_leaders_say(&busiest.host, findings, true);
        pf_say(findings, ".");
    }
    if (busiest.timers.list->name) {
        pf_verdict_add(findings, PF_SECTION_PROFILE, command);
        pf_say(findings, "The longest timers, which may hold each other, are ");
        pf_leaders_say(&busiest.timers, findings, false);
        pf_say(findings, ".");
    }
}

/* A caller is as uneven as its callee, in time. So of the names whose `saving` is near the
 * greatest, the one with the greatest ratio is nearest to the cause. */
struct most_uneven {
    char *name;
    double greatest_saving, saving, ratio, max, mean, rank;
};

static void look_at_imbalance(void *reader, const struct pf_record *row)
{
    struct most_uneven *most = reader;
    double saving = pf_figure(row, "saving"), ratio = pf_figure(row, "imbalance");
    double greatest = most->greatest_saving = PF_MAX(most->greatest_saving, saving);
    if (saving <= 0 || saving < 0.8 * greatest || ratio <= most->ratio)
        return;
    free(most->name);
    *most = (struct most_uneven){pf_copy_string(pf_slice_of(pf_wording(row, "name"))),
                                 greatest,
                                 saving,
                                 ratio,
                                 pf_figure(row, "max"),
                                 pf_figure(row, "mean"),
                                 pf_figure(row, "slowest_rank")};
}

void pf_report_imbalance(struct pf_report *report)
{
    static const struct pf_imbalance_options options = {{.is_quiet = true},
                                                        .top = PF_REPORT_ROWS + 1};
    if (report->ranks < 2)
        return;
    struct most_uneven most = {0};
    struct pf_html_table table = pf_report_table(
        report, PF_TABLE_BYTES,
        "name: The function, kernel or task\n"
        "on: Where it ran\n"
        "min: Its least time on any rank; a rank that never ran it counts as 0\n"
        "median: Its time on the middle rank\n"
        "mean: Its mean time over the ranks\n"
        "max: Its greatest time on any rank\n"
        "imbalance: max over mean; 1 is even\n"
        "saving: max less mean: what spreading it evenly would take off the slowest rank\n"
        "slowest_rank: The rank that has the max\n"
        "slowest_file: The file of that rank\n",
        look_at_imbalance, &most);
    pf_report_feed(report, pf_imbalance_open(&options, report->spill, &table.input));
    const char *command =
        pf_report_has_linked(report, PF_WAIT) ? "pf-link | pf-imbalance" : "pf-imbalance";
    pf_report_add_table(report, PF_SECTION_IMBALANCE, &table, command);

    /* Files without ranks may be processes with other jobs, which nobody meant to be even. */
    bool matters =
        most.ratio >= 1.1 && most.saving >= 0.02 * report->host_time / (double)report->ranks;
    if (most.name && matters && !report->has_unknown_ranks) {
        pf_verdict_add(&report->findings, PF_SECTION_IMBALANCE, command);
        bool may_wait = report->has_communication || report->lanes->stream_count;
        pf_say(
            &report->findings,
            "{} is spread unevenly: {}it takes {} on rank {}, against a mean of {} over the ranks.",
            PF_SAY_NAME(most.name), PF_SAY_TEXT(may_wait ? "without any waiting, " : ""),
            PF_SAY_TIME(most.max), PF_SAY_COUNT(most.rank, NULL), PF_SAY_TIME(most.mean));
    }
    free(most.name);
}

struct idleness {
    double busy, before, between, after;
    double worst, worst_rank;
};

static void look_at_idle(void *reader, const struct pf_record *row)
{
    struct idleness *sums = reader;
    sums->busy += pf_figure(row, "busy");
    sums->before += pf_figure(row, "before");
    sums->between += pf_figure(row, "between");
    sums->after += pf_figure(row, "after");
    if (pf_figure(row, "idle") > sums->worst) {
        sums->worst = pf_figure(row, "idle");
        sums->worst_rank = pf_figure(row, "rank");
    }
}

/* Only where tasks are all that a thread does is the time outside them known to be idle. */
void pf_report_idle(struct pf_report *report)
{
    struct idleness sums = {0};
    struct pf_html_table table = pf_report_table(
        report, PF_TABLE_BYTES,
        "rank: The rank\n"
        "processor: The host, or one of the rank's GPUs\n"
        "threads: Its threads or streams\n"
        "spans: The spans on them\n"
        "busy: The time in spans, over all threads; a GPU is busy when any of its streams is\n"
        "before: The time before the first span\n"
        "between: The time in the gaps\n"
        "after: The time after the last span\n"
        "idle: The share of before, between and after\n"
        "file: The file that these come from\n",
        look_at_idle, &sums);
    pf_report_feed(report,
                   pf_idle_open(&(struct pf_idle_options){.per_rank = true, .spill = report->spill},
                                &table.input));
    pf_report_add_table(report, PF_SECTION_IDLE, &table, "pf-idle --per-rank");

    double idle = sums.before + sums.between + sums.after, all = idle + sums.busy;
    if (!report->has_steps || all <= 0)
        return;
    pf_verdict_add(&report->findings, PF_SECTION_IDLE, "pf-idle --per-rank");
    pf_say(&report->findings,
           "The threads run no task for {} of the time: {} before a step's first task, {} between "
           "tasks and {} after the last.",
           PF_SAY_SHARE(idle, all), PF_SAY_SHARE(sums.before, all), PF_SAY_SHARE(sums.between, all),
           PF_SAY_SHARE(sums.after, all));
    if (report->ranks > 1 && sums.worst > idle / all + 0.02)
        pf_say(&report->findings, " The worst step of any rank is on rank {}, with {}.",
               PF_SAY_COUNT(sums.worst_rank, NULL), PF_SAY_SHARE(sums.worst, 1));
}
