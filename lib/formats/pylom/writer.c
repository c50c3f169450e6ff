#include "formats/pylom/writer.h"

#include "base/text.h"
#include "base/units.h"
#include "record/mark.h"
#include "record/tally.h"
#include "timer/layout.h"

struct file_ranks {
    int64_t rank, count;
};

struct report {
    struct pf_consumer consumer;
    struct pf_sink *sink;
    PF_LIST(struct file_ranks) files;
    int64_t merged_ranks; /* of the file whose mark is next */
    bool has_merged_file, has_heading;
    struct pf_buffer name, scratch;
};

static void take_mark(struct report *report, const struct pf_record *mark)
{
    struct pf_file_facts facts;
    if (pf_is_mark(mark, PF_MARK_MERGED)) {
        struct pf_value ranks = pf_record_get(mark, "ranks");
        report->merged_ranks = ranks.type == PF_INTEGER ? (int32_t)ranks.integer : 0;
        report->has_merged_file = true;
    } else if (pf_read_file_mark(mark, &facts) && facts.records) {
        PF_PUSH(report->files) = (struct file_ranks){facts.rank, PF_MAX(report->merged_ranks, 1)};
        report->merged_ranks = 0;
    }
}

static int by_rank_then_falling_count(const void *a, const void *b)
{
    const struct file_ranks *first = a, *second = b;
    return first->rank != second->rank ? PF_COMPARE(first->rank, second->rank)
                                       : PF_COMPARE(second->count, first->count);
}

/* Files of one rank count once. */
static int64_t count_ranks(struct report *report)
{
    struct file_ranks *files = report->files.items;
    int64_t ranks = 0;
    if (files)
        qsort(files, report->files.count, sizeof *files, by_rank_then_falling_count);
    for (size_t i = 0; files && i < report->files.count; i++)
        if (!i || files[i].rank != files[i - 1].rank)
            ranks += files[i].count;
    return ranks;
}

static void write_heading(struct report *report)
{
    if (report->has_heading)
        return;
    report->has_heading = true;
    int64_t ranks = count_ranks(report);
    if (ranks > 1 || report->has_merged_file)
        pf_append_format(&report->sink->buffer, PF_CR_MERGED_HEADING, (long long)ranks);
    else
        pf_append_string(&report->sink->buffer, PF_CR_HEADING);
}

static double seconds_of(const struct pf_record *row, const char *field)
{
    struct pf_value value = pf_record_get(row, field);
    if (value.type != PF_TIME)
        pf_fail("--to cr is for times, and a row has no time '%s'; use --to tsv", field);
    return (double)value.integer / PF_SECOND;
}

static const char *name_of(struct report *report, const struct pf_record *row)
{
    report->name.size = 0;
    size_t first = (size_t)pf_schema_find(row->schema, pf_slice_of("max")) + 1;
    for (size_t i = first; i < row->schema->count; i++) {
        if (pf_is_hidden(pf_text_slice(row->schema->names[i])))
            continue;
        pf_append_string(&report->name, i > first ? " " : "");
        pf_append_printable(&report->name, pf_value_slice(row->values[i], &report->scratch));
    }
    return report->name.size ? pf_buffer_string(&report->name) : "-";
}

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct report *report = (struct report *)consumer;
    if (record->kind == PF_MARK) {
        take_mark(report, record);
        return;
    }
    struct pf_value calls = pf_record_get(record, "count");
    if (calls.type != PF_INTEGER)
        pf_fail("--to cr is for statistics, and a row has no count; use --to tsv");
    int64_t count = (int64_t)calls.integer;
    if (!count)
        return;
    double sum = seconds_of(record, "sum");
    write_heading(report);
    pf_append_format(&report->sink->buffer, PF_CR_ROW, name_of(report, record), (long long)count,
                     seconds_of(record, "min"), seconds_of(record, "max"), sum / (double)count,
                     sum);
    pf_sink_wrote(report->sink);
}

static void close_report(struct pf_consumer *consumer)
{
    struct report *report = (struct report *)consumer;
    write_heading(report);
    pf_append_string(&report->sink->buffer, PF_CR_END);
    free(report->files.items);
    free(report->name.bytes);
    free(report->scratch.bytes);
    free(report);
}

struct pf_consumer *pf_cr_open(struct pf_sink *sink)
{
    struct report *report = PF_NEW(struct report);
    *report = (struct report){.consumer = {.put = put, .close = close_report}, .sink = sink};
    return &report->consumer;
}
