/* Takes in the run, notes what it holds, and at the end makes the sections that apply. */
#include "report/run.h"

#include <ctype.h>
#include <inttypes.h>

#include "calls/nest/nest.h"
#include "formats/text/readable.h"
#include "matrix/cell_source.h"
#include "record/batch_field.h"
#include "record/entry.h"
#include "record/link_fields.h"
#include "record/message_fields.h"
#include "record/thinned.h"
#include "report/html.h"
#include "report/sections.h"

enum { EXACT_SPANS = 400000 }; /* more than a page has room for */

struct run {
    struct pf_consumer input, *nester, nested;
    struct pf_run_report_options options;
    struct pf_buffer *out;
    struct pf_report report;
    struct pf_mosaic mosaic;
    struct pf_rows rows, samples;

    char *first_file; /* a table only if all files are */
    bool has_other_files;
    int64_t tables_read;
    struct pf_memo ranks, seen;
};

/* Cuts `folder` back until the file is in it. */
static void share_folder(struct pf_buffer *folder, const char *file)
{
    while (folder->size && (folder->bytes[folder->size - 1] != '/' ||
                            strncmp(folder->bytes, file, folder->size) != 0))
        folder->size--;
}

static void count_rank(struct run *run, int64_t rank)
{
    uint32_t unused;
    if (!pf_memo_get(&run->ranks, (uint64_t)rank, 0, &unused))
        pf_memo_set(&run->ranks, (uint64_t)rank, 0, 0);
    run->report.ranks = (int64_t)run->ranks.count;
}

static void count_file(struct run *run, const struct pf_file_facts *facts)
{
    struct pf_report *report = &run->report;
    bool is_table = facts->holds == PF_HOLDS_ROWS;
    if (!report->files)
        pf_append_string(&report->folder, facts->file);
    share_folder(&report->folder, facts->file);
    run->has_other_files |= report->files && strcmp(run->first_file, facts->file) != 0;
    if (!report->files || (!is_table && report->files == run->tables_read)) {
        free(run->first_file);
        run->first_file = pf_copy_string(pf_slice_of(facts->file));
    }
    report->files++;
    run->tables_read += is_table;
    report->world_size = PF_MAX(report->world_size, facts->world_size);
    report->has_unknown_ranks |= facts->rank_is_place && facts->holds == PF_HOLDS_CALLS;
    if (facts->first <= facts->last)
        report->length = PF_MAX(report->length, facts->last - facts->first);
}

static void see_fields(struct pf_report *report, const struct pf_record *event)
{
    struct pf_value class = pf_record_get(event, PF_CLASS);
    bool has_class =
        class.type == PF_TEXT && event->kind == PF_SPAN && event->dur && !event->track->is_async;
    report->has_classes |= has_class;
    report->has_communication |= has_class && pf_text_is(class.text, "comm");
    report->has_messages |=
        pf_is_rank(pf_record_get(event, PF_DST)) && pf_is_number(pf_record_get(event, PF_BYTES));
}

static void see_mark(struct run *run, const struct pf_record *mark)
{
    struct pf_report *report = &run->report;
    struct pf_file_facts facts;
    if (pf_read_file_mark(mark, &facts))
        count_file(run, &facts);
    if (!report->filter && pf_is_mark(mark, PF_MARK_THINNED))
        report->filter = pf_copy_string(pf_slice_of(pf_loose_cause(mark)));
    if (!report->is_linked && pf_is_mark(mark, PF_MARK_LINKED)) {
        report->is_linked = true;
        report->linked_fields = pf_linked_fields(mark);
    }
    report->is_loose |= pf_is_mark(mark, PF_MARK_LOOSE);
}

static void put_nested(struct pf_consumer *nested, const struct pf_record *record)
{
    struct run *run = PF_OWNER(struct run, nested, nested);
    if (pf_is_event(record)) {
        count_rank(run, record->track->rank);
        see_fields(&run->report, record);
    } else {
        pf_mosaic_put(&run->mosaic, record);
        see_mark(run, record);
    }
    if (record->kind != PF_ROW) {
        pf_put(&run->report.lanes->input, record);
        pf_put(&run->report.records->consumer, record);
    }
}

/* Decodes the rows with this field, until `is_known` is. Of those with one name and fields, the
 * first stands for all. */
static void see_rows_with(struct run *run, struct pf_batch *batch, const char *name,
                          const bool *is_known)
{
    struct pf_batch_field field =
        *is_known ? (struct pf_batch_field){0} : pf_batch_field(batch, name);
    pf_memo_clear(&run->seen);
    for (size_t row = 0; field.places && !*is_known && row < batch->count; row++) {
        uint64_t schema = (uint64_t)pf_batch_cell(batch, PF_COLUMN_SCHEMA, row),
                 label = (uint64_t)pf_batch_cell(batch, PF_COLUMN_LABEL, row);
        uint32_t unused;
        struct pf_record event;
        if (!field.places[schema] || pf_memo_get(&run->seen, schema, label, &unused))
            continue;
        pf_memo_set(&run->seen, schema, label, 0);
        pf_rows_read(&run->samples, batch, row, &event);
        see_fields(&run->report, &event);
    }
    free(field.places);
}

static void put_batch(struct pf_consumer *input, struct pf_batch *batch)
{
    struct run *run = (struct run *)input;
    const struct pf_entries *parts = &batch->dicts[PF_COLUMN_PART];
    bool is_nested = !(pf_batch_kinds(batch) & 1U << PF_ROW);
    for (size_t id = 1; id < parts->count; id++)
        is_nested &= pf_decode_part(pf_entry(parts, id)).is_nested;
    if (!is_nested) {
        pf_put_rows(&run->rows, batch, input);
        return;
    }
    for (size_t row = 0; row < (batch->columns[PF_COLUMN_PART].mask ? batch->count : 1); row++)
        count_rank(run, pf_decode_part(pf_batch_entry(batch, PF_COLUMN_PART, row)).rank);
    see_rows_with(run, batch, PF_CLASS, &run->report.has_communication);
    see_rows_with(run, batch, PF_DST, &run->report.has_messages);
    pf_put_batch(&run->rows, batch, &run->report.lanes->input);
    pf_put_batch(&run->rows, batch, &run->report.records->consumer);
}

/* Files of tasks and tallies are nested here, as other tools take them without pf-nest too. */
static void put(struct pf_consumer *input, const struct pf_record *record)
{
    struct run *run = (struct run *)input;
    struct pf_file_facts facts;
    bool needs_nesting = false;
    if (pf_is_event(record)) {
        needs_nesting = !record->track->is_nested;
    } else if (pf_read_file_mark(record, &facts)) {
        needs_nesting = !facts.is_nested;
        if (needs_nesting && facts.holds == PF_HOLDS_CALLS)
            pf_fail_unnested("the report of a trace");
    } else if (pf_is_mark(record, PF_MARK_LOOSE)) {
        pf_put(run->nester, record);
    }
    pf_put(needs_nesting ? run->nester : &run->nested, record);
}

/* Findings come in this order. */
static void add_sections(struct run *run)
{
    struct pf_report *report = &run->report;
    for (size_t i = 0; i < report->lanes->groups.count; i++)
        report->has_steps |= report->lanes->groups.items[i].has_step;
    pf_report_files(report);
    pf_report_profile(report);
    pf_report_link(report);
    pf_report_operators(report);
    pf_report_overlap(report);
    pf_report_waiting(report);
    pf_report_imbalance(report);
    pf_report_idle(report);
    pf_report_matrix(report, pf_mosaic_finish(&run->mosaic));
    if (report->is_text)
        return;
    pf_report_flame(report);
    pf_report_steps(report, pf_html_page_room(&report->page) / 2);
    pf_report_timeline(report, pf_html_page_room(&report->page));
}

static void summarise(const struct run *run, struct pf_buffer *out)
{
    const struct pf_report *report = &run->report;
    int64_t spans = (int64_t)report->lanes->span_count,
            threads = (int64_t)report->lanes->thread_count;
    int64_t streams = (int64_t)report->lanes->stream_count, other_rows = run->mosaic.other_rows;
    int64_t files = run->has_other_files ? report->files : PF_MIN(report->files, 1);
    pf_append_format(out, "%" PRId64 " file%s", files, pf_plural(files));
    if (spans)
        pf_append_format(out, ", with %" PRId64 " span%s on %" PRId64 " thread%s", spans,
                         pf_plural(spans), threads, pf_plural(threads));
    if (streams)
        pf_append_format(out, " and %" PRId64 " GPU stream%s", streams, pf_plural(streams));
    if (spans && report->length) {
        pf_append_string(out, files > 1 ? "; the longest lasts " : ", over ");
        pf_append_readable(out, pf_time(report->length));
    }
    pf_append_string(out, ".");
    if (other_rows) {
        pf_note("left out %" PRId64 " row%s that neither are spans nor make a matrix", other_rows,
                pf_plural(other_rows));
        pf_append_format(out, " Left out: %" PRId64 " row%s of other tables.", other_rows,
                         pf_plural(other_rows));
    }
}

/* The start of a pipeline that gives these records again, as far as that is known. */
static void append_source(const struct run *run, struct pf_buffer *out)
{
    struct pf_slice path = run->has_other_files
                               ? pf_buffer_slice(&run->report.folder)
                               : pf_slice_of(run->first_file ? run->first_file : "");
    bool is_plain = path.size && *path.bytes != '-' && !pf_slice_starts(path, "/dev/") &&
                    !pf_slice_is(path, "/");
    for (size_t i = 0; i < path.size; i++)
        is_plain &= isalnum((unsigned char)path.bytes[i]) || strchr("/._-+,=@:", path.bytes[i]);
    if (is_plain && path.size < 200 && !run->report.filter)
        pf_append_format(out, "pf-parse %.*s | pf-nest", PF_SHOW(path));
    else
        pf_append_string(out, "...");
}

/* The name of the one file, or else that of the first file's folder. */
static const char *title_of(struct run *run)
{
    char *path = run->first_file;
    if (run->options.title)
        return run->options.title;
    if (path && (run->report.files == 1 || run->report.files == run->tables_read + 1))
        return basename(path);
    char *slash = path ? strrchr(path, '/') : NULL;
    if (slash)
        *slash = 0;
    return slash && strspn(basename(path), ".") < strlen(basename(path)) ? basename(path)
                                                                         : "Performance report";
}

static void write_report(struct run *run)
{
    struct pf_report *report = &run->report;
    struct pf_buffer summary = {0}, source = {0};
    summarise(run, &summary);
    append_source(run, &source);
    if (report->is_text) {
        pf_append_label(run->out, pf_slice_of(title_of(run)));
        pf_append_format(run->out, ": %s\n", pf_buffer_string(&summary));
        pf_append_verdict_text(run->out, &report->findings, pf_buffer_string(&source));
    } else {
        if (report->findings.count)
            pf_append_verdict_markup(&report->page.sections[PF_SECTION_FINDINGS], &report->findings,
                                     pf_buffer_string(&source));
        pf_html_page_write(&report->page, title_of(run), pf_buffer_string(&summary), run->out);
    }
    free(summary.bytes);
    free(source.bytes);
}

static void close_run(struct pf_consumer *consumer)
{
    struct run *run = (struct run *)consumer;
    struct pf_report *report = &run->report;
    pf_close(run->nester);
    pf_close(&report->lanes->input);
    add_sections(run);
    write_report(run);
    pf_html_page_release(&report->page);
    pf_verdict_release(&report->findings);
    pf_backlog_release(report->records);
    pf_store_free(report->records->store);
    free(report->records);
    pf_lanes_free(report->lanes);
    pf_rows_release(&run->rows);
    pf_rows_release(&run->samples);
    free(run->seen.slots);
    free(report->linked_fields);
    free(report->link_notes.bytes);
    free(report->notes.bytes);
    free(report->folder.bytes);
    free(report->filter);
    free(run->first_file);
    free(run->ranks.slots);
    free(run);
}

struct pf_consumer *pf_run_report_open(const struct pf_run_report_options *options,
                                       struct pf_buffer *out)
{
    struct run *run = PF_NEW(struct run);
    struct pf_spill half = pf_spill_share(options->spill, 2);
    struct pf_lanes_options lanes = {.columns =
                                         options->is_text ? 1 : PF_REPORT_INCHES * PF_REPORT_DPI,
                                     .expand = 1,
                                     .exact_spans = options->is_text ? 0 : EXACT_SPANS,
                                     .spill = options->spill};
    *run = (struct run){{.put = put, .close = close_run, .put_batch = put_batch},
                        .nested.put = put_nested,
                        .options = *options,
                        out,
                        {.is_text = options->is_text, .spill = half, .lanes = pf_lanes_new(&lanes)},
                        .mosaic = {pf_spill_share(half, 4), .status = options->status}};
    run->samples.skips_paths = true;
    run->report.records = PF_NEW(struct pf_backlog);
    pf_backlog_init(run->report.records, pf_store_new(half), NULL);
    run->nester = pf_nester_open(pf_spill_share(half, 2), &run->nested);
    return &run->input;
}
