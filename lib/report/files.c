/* Whether the run is whole. */
#include "ranks/info.h"
#include "report/sections.h"

static const char glossary[] =
    "rank: As the file or its name states it, or else the file's place in the list\n"
    "problem: What is wrong with the file, if anything\n"
    "file: Its path, less the folder that all share\n"
    "format: How it was read\n"
    "records: The events or rows in it\n"
    "ts: Its first time, on its own clock; a date is in UTC\n"
    "dur: From its first time to its last\n"
    "tracks: Threads, streams and async tracks\n"
    "spans: Calls, kernels or tasks\n"
    "open: Spans that never ended\n"
    "overlaps: Spans that overlap another on their track without nesting\n"
    "unmatched: Ends of spans that never began\n"
    "mended: Events whose syntax was repaired\n"
    "skipped: Events or rows that could not be read\n";

struct health {
    double problems, open_spans;
};

static void look(void *reader, const struct pf_record *row)
{
    struct health *health = reader;
    health->problems += *pf_wording(row, "problem") != 0;
    health->open_spans += pf_figure(row, "open");
}

void pf_report_files(struct pf_report *report)
{
    struct health health = {0};
    struct pf_html_table table = pf_report_table(report, PF_FILES_BYTES, glossary, look, &health);
    pf_report_feed(report, pf_info_open(PF_INFO_PROBLEMS_FIRST, &table.input));
    pf_html_table_finish(&table, "pf-info", &report->page.sections[PF_SECTION_FILES]);
    if (!report->files)
        return;

    pf_verdict *findings = &report->findings;
    pf_verdict_add(findings, PF_SECTION_FILES, "pf-info");
    if (health.problems > 0) {
        PF_LAST(*findings).is_problem = true;
        pf_say(findings, "The input has problems, which the figures below share.");
        pf_report_say_notes(report);
    } else if (report->ranks < report->world_size) {
        pf_say(findings, "The input was read whole, but has only {} of the run's {}.",
               PF_SAY_COUNT(report->ranks, NULL), PF_SAY_COUNT(report->world_size, "rank"));
    } else if (report->ranks > 1 && report->world_size) {
        pf_say(findings, "The run is whole: all {} are here, and were read without a fault.",
               PF_SAY_COUNT(report->ranks, "rank"));
    } else if (report->ranks > 1 && !report->has_unknown_ranks) {
        pf_say(
            findings,
            "The run looks whole: {} were read without a fault, and none is missing between them.",
            PF_SAY_COUNT(report->ranks, "rank"));
    } else {
        pf_say(findings, "The input was read whole.");
    }
    if (health.open_spans > 0)
        pf_say(findings, " {} never ended, as when a process is killed or a recording stops.",
               PF_SAY_COUNT(health.open_spans, "span"));
    if (report->filter)
        pf_say(findings,
               " The records went through {}, so all that follows is only of what it kept.",
               PF_SAY_TEXT(report->filter));
}
