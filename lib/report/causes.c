/* Links the records, and tells which operators the GPUs' time goes to. */
#include "base/text.h"
#include "causes/link.h"
#include "profile/reduce.h"
#include "record/link_fields.h"
#include "report/sections.h"

struct linked {
    struct pf_consumer input;
    struct pf_report *report;
    struct pf_backlog *records;
};

static void keep_record(struct pf_consumer *input, const struct pf_record *record)
{
    struct linked *linked = (struct linked *)input;
    if (pf_is_mark(record, PF_MARK_LINKED))
        linked->report->linked_fields = pf_linked_fields(record);
    pf_put(&linked->records->consumer, record);
}

static void keep_batch(struct pf_consumer *input, struct pf_batch *batch)
{
    struct pf_consumer *records = &((struct linked *)input)->records->consumer;
    records->put_batch(records, batch);
}

void pf_report_link(struct pf_report *report)
{
    bool has_causes =
        report->lanes->stream_count || (report->has_communication && report->ranks > 1);
    if (!has_causes || report->is_linked || report->is_loose)
        return;
    struct linked linked = {
        {.put = keep_record, .put_batch = keep_batch}, report, PF_NEW(struct pf_backlog)};
    pf_backlog_init(linked.records, report->records->store, NULL);
    pf_report_drain(report, pf_linker_open(report->spill, &linked.input));
    pf_backlog_release(report->records);
    free(report->records);
    report->records = linked.records;
    pf_append(&report->link_notes, pf_buffer_slice(&report->notes));
}

bool pf_report_has_linked(const struct pf_report *report, const char *field)
{
    return report->linked_fields && pf_is_listed(pf_slice_of(field), report->linked_fields, ' ');
}

struct launchers {
    const char *field;
    struct pf_leaders leaders;
    double unknown;
};

static void look_at_launcher(void *reader, const struct pf_record *row)
{
    struct launchers *launchers = reader;
    if (pf_record_get(row, launchers->field).type == PF_NONE)
        launchers->unknown += pf_figure(row, "sum");
    else
        pf_leaders_add(&launchers->leaders, pf_wording(row, launchers->field),
                       pf_figure(row, "sum"));
}

/* A trace without operators may still have annotations, such as NVTX ranges. */
void pf_report_operators(struct pf_report *report)
{
    bool has_operators = pf_report_has_linked(report, "operator");
    if (!has_operators && !pf_report_has_linked(report, "annotation"))
        return;
    struct launchers launchers = {.field = has_operators ? "operator" : "annotation"};
    const char *command = has_operators
                              ? "pf-link | pf-where 'device >= 0' | pf-reduce --by operator"
                              : "pf-link | pf-where 'device >= 0' | pf-reduce --by annotation";
    struct pf_profile_options options = {{.by = launchers.field, .is_quiet = true},
                                         .stats = "count,sum,min,mean,max",
                                         .sort = "sum"};
    struct pf_html_table table =
        pf_report_table(report, PF_TABLE_BYTES,
                        "operator: The innermost operator around the launch\n"
                        "annotation: The innermost annotation around the launch\n"
                        "count: The kernels and copies that it launched\n"
                        "sum: Their time on the GPUs\n"
                        "min: The shortest of them\n"
                        "mean: Their mean\n"
                        "max: The longest\n",
                        look_at_launcher, &launchers);
    pf_report_feed_some(report, "device >= 0",
                        pf_profile_open(&options, report->spill, &table.input));
    pf_append(&report->notes, pf_buffer_slice(&report->link_notes));
    pf_report_add_table(report, PF_SECTION_OPERATORS, &table, command);
    if (launchers.unknown >= launchers.leaders.sum) { /* the leaders of the rest would mislead */
        pf_leaders_release(&launchers.leaders);
        return;
    }

    double all = launchers.leaders.sum += launchers.unknown;
    pf_verdict_add(&report->findings, PF_SECTION_OPERATORS, command);
    pf_say(&report->findings,
           "By the {} that launched it, the largest shares of the GPU work go to ",
           PF_SAY_TEXT(launchers.field));
    pf_leaders_say(&launchers.leaders, &report->findings, true);
    pf_say(&report->findings, ".");
    if (launchers.unknown >= 0.01 * all)
        pf_say(&report->findings, " For {} of it, the trace has no {} or no launch.",
               PF_SAY_SHARE(launchers.unknown, all), PF_SAY_TEXT(launchers.field));
}
