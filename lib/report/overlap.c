/* How busy the GPUs are and why not, and what communication and I/O is exposed. */
#include "ranks/overlap.h"

#include "report/sections.h"

enum { COMPUTE, COMM, MEMORY, IO, IDLE, IDLE_HOST, IDLE_LAUNCHED, IDLE_UNKNOWN, OTHER, CLASSES };

static const char *const class_names[OTHER] = {
    "compute", "comm", "memory", "io", "idle", "idle:host", "idle:launched", "idle:unknown"};

/* The group that has the least or the greatest share of a class. */
struct extreme {
    double share, rank, device;
};

/* The rows of all hosts, or of all GPUs, added up. */
struct side {
    double groups, time;
    struct class_sums {
        double covered, exposed, bytes, groups;
        struct extreme least, greatest;
    } classes[CLASSES];
};

struct sides {
    struct side host, device;
};

static void look(void *reader, const struct pf_record *row)
{
    struct sides *sides = reader;
    struct side *side =
        pf_record_get(row, PF_DEVICE).type == PF_NONE ? &sides->host : &sides->device;
    size_t class = 0;
    while (class < OTHER && strcmp(pf_wording(row, PF_CLASS), class_names[class]) != 0)
        class ++;
    struct class_sums *sums = &side->classes[class];
    struct extreme here = {pf_figure(row, "share"), pf_figure(row, "rank"),
                           pf_figure(row, PF_DEVICE)};
    side->groups += class == IDLE || class == IDLE_HOST; /* each has one of those */
    side->time += pf_figure(row, "exposed");
    sums->covered += pf_figure(row, "covered");
    sums->exposed += pf_figure(row, "exposed");
    sums->bytes += pf_figure(row, PF_BYTES);
    if (!sums->groups++ || here.share < sums->least.share)
        sums->least = here;
    if (here.share >= sums->greatest.share)
        sums->greatest = here;
}

static void say_place(struct pf_report *report, struct extreme group, bool is_device)
{
    if (is_device)
        pf_say(&report->findings, "GPU {}{}", PF_SAY_COUNT(group.device, NULL),
               PF_SAY_TEXT(report->ranks > 1 ? " of " : ""));
    if (!is_device || report->ranks > 1)
        pf_say(&report->findings, "rank {}", PF_SAY_COUNT(group.rank, NULL));
}

/* Says nothing if the groups are much alike. One without the class has no row for it. */
static void say_spread(struct pf_report *report, const struct side *side, size_t class,
                       bool is_device)
{
    const struct class_sums *sums = &side->classes[class];
    bool all_have_it = sums->groups == side->groups;
    if (sums->greatest.share - (all_have_it ? sums->least.share : 0) < 0.05)
        return;
    pf_say(&report->findings, ", from {} on ",
           PF_SAY_SHARE(all_have_it ? sums->least.share : 0, 1));
    if (all_have_it)
        say_place(report, sums->least, is_device);
    else
        pf_say(&report->findings, "{}",
               PF_SAY_COUNT(side->groups - sums->groups, is_device ? "GPU" : "rank"));
    pf_say(&report->findings, " to {} on ", PF_SAY_SHARE(sums->greatest.share, 1));
    say_place(report, sums->greatest, is_device);
}

static void judge_devices(struct pf_report *report, const struct side *side, const char *command)
{
    static const char *const reasons[CLASSES] = {
        [COMM] = "communicating with no compute to hide it",
        [MEMORY] = "only copying or setting memory",
        [IO] = "in I/O",
        [IDLE] = "idle",
        [IDLE_HOST] = "idle until the host launches the next work",
        [IDLE_LAUNCHED] = "idle though the next work is launched",
        [IDLE_UNKNOWN] = "idle before work whose launch is not in the trace",
        [OTHER] = "in other work",
    };
    pf_verdict *findings = &report->findings;
    bool is_one = side->groups == 1, is_told[CLASSES] = {[COMPUTE] = true};
    pf_verdict_add(findings, PF_SECTION_OVERLAP, command);
    if (is_one)
        pf_say(findings, "The GPU computes for {} of the time from its first work to its last",
               PF_SAY_SHARE(side->classes[COMPUTE].exposed, side->time));
    else
        pf_say(findings, "The {} compute for {} of the time from their first work to their last",
               PF_SAY_COUNT(side->groups, "GPU"),
               PF_SAY_SHARE(side->classes[COMPUTE].exposed, side->time));
    say_spread(report, side, COMPUTE, true);
    for (size_t told = 0; told + 1 < CLASSES; told++) {
        size_t next = COMPUTE;
        for (size_t class = 0; class < CLASSES; class ++)
            if (!is_told[class] &&
                (next == COMPUTE || side->classes[class].exposed > side->classes[next].exposed))
                next = class;
        if (side->classes[next].exposed < 0.01 * side->time)
            break;
        is_told[next] = true;
        pf_say(findings, "{}{} ({})",
               PF_SAY_TEXT(told     ? "; "
                           : is_one ? ". Otherwise it is "
                                    : ". Otherwise they are "),
               PF_SAY_TEXT(reasons[next]), PF_SAY_SHARE(side->classes[next].exposed, side->time));
    }
    pf_say(findings, ".");
    if (side->time / side->groups < 0.7 * (double)report->length)
        pf_say(findings, " That time is {} of the recording.",
               PF_SAY_SHARE(side->time / side->groups, report->length));

    const struct class_sums *comm = &side->classes[COMM];
    if (comm->covered < 0.01 * side->time)
        return;
    pf_verdict_add(findings, PF_SECTION_OVERLAP, command);
    pf_say(findings,
           "Communication runs for {}{}, waiting for other ranks included. Compute hides {} of "
           "that, and {} is exposed.",
           PF_SAY_TIME(comm->covered / side->groups),
           PF_SAY_TEXT(is_one ? " on the GPU" : " on the average GPU"),
           PF_SAY_SHARE(comm->covered - comm->exposed, comm->covered),
           PF_SAY_TIME(comm->exposed / side->groups));
}

/* On a host, nothing is compute unless the trace or the user says so. */
static void judge_host(struct pf_report *report, const struct side *side, size_t class,
                       const char *command)
{
    pf_verdict *findings = &report->findings;
    const struct class_sums *sums = &side->classes[class];
    bool is_one = side->groups == 1;
    if (sums->covered <= (report->lanes->stream_count ? 0.01 * side->time : 0))
        return;
    pf_verdict_add(findings, PF_SECTION_OVERLAP, command);
    pf_say(findings, "{} run for {}{}, which is {} of the time",
           PF_SAY_TEXT(class == IO ? "I/O calls" : "The host's communication calls"),
           PF_SAY_TIME(sums->covered / side->groups),
           PF_SAY_TEXT(is_one ? "" : " on the average rank"),
           PF_SAY_SHARE(sums->covered, side->time));
    if (sums->covered == sums->exposed)
        say_spread(report, side, class, false);
    pf_say(findings, "{}.",
           PF_SAY_TEXT(class == COMM ? "; that includes waiting, and any start-up such as MPI_Init"
                                     : ""));
    if (class == IO && sums->bytes > 0)
        pf_say(findings, " They move {}{}, at {}{} while they run.",
               PF_SAY_AMOUNT(sums->bytes, "B"), PF_SAY_TEXT(is_one ? "" : " in all"),
               PF_SAY_AMOUNT(1e9 * sums->bytes / sums->covered, "B/s"),
               PF_SAY_TEXT(is_one ? "" : " a rank"));
    if (side->classes[COMPUTE].covered > 0)
        pf_say(
            findings, " Of their time, {} is exposed: no thread computes{} meanwhile.",
            PF_SAY_SHARE(sums->exposed, sums->covered),
            PF_SAY_TEXT(class == IO && side->classes[COMM].covered > 0 ? " or communicates" : ""));
    else if (sums->covered >= 0.01 * side->time &&
             (double)(report->lanes->thread_count + report->lanes->stream_count) > side->groups)
        pf_say(findings, " Other work may hide some of that: to measure it, give the host's "
                         "computing calls the class compute, with pf-where --set.");
}

void pf_report_overlap(struct pf_report *report)
{
    if (!report->has_classes || report->is_loose)
        return;
    const char *command = report->lanes->stream_count ? "pf-link | pf-overlap" : "pf-overlap";
    struct sides sides = {0};
    struct pf_html_table table =
        pf_report_table(report, PF_TABLE_BYTES,
                        "rank: The rank\n"
                        "device: The GPU's number; empty for the host\n"
                        "class: The kind of work. A GPU is in idle:host until its next work is "
                        "launched, and then in idle:launched.\n"
                        "covered: The time in which any thread or stream is in this class\n"
                        "exposed: The part of that which no class above it hides\n"
                        "share: exposed, over the time from the first start to the last end\n"
                        "bytes: What the class moved\n"
                        "bandwidth: bytes over covered\n",
                        look, &sides);
    pf_report_feed(report, pf_overlap_open(NULL, report->spill, &table.input));
    pf_report_add_table(report, PF_SECTION_OVERLAP, &table, command);
    if (sides.device.time > 0)
        judge_devices(report, &sides.device, command);
    judge_host(report, &sides.host, COMM, command);
    judge_host(report, &sides.host, IO, command);
}
