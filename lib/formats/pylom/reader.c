/* Ranks print into one log at once. A launcher's tags split the log into their outputs, each of
 * which builds one report at a time. At the end, calls that two reports hold are dropped from one.
 */
#include "formats/pylom/reader.h"

#include "formats/import.h"
#include "formats/pylom/repeats.h"
#include "formats/pylom/tag.h"
#include "io/lines.h"
#include "timer/layout.h"

/* One rank's standard output or standard error; or all the text that has no tag. */
struct output {
    uint64_t key;
    struct pf_buffer line; /* so far, while other outputs cut in */
    struct pf_cr_report report;
    const struct pf_text *next_period;
    bool has_heading;
    bool is_in_report; /* the empty line that ends it has not come */
};

struct log {
    struct pf_import *import;
    struct pf_lines lines;
    PF_LIST(struct output) outputs;
    struct pf_index index;
    size_t held; /* bytes in the outputs */
    struct pf_cr_reports reports;
    bool has_report;
};

/* The PF_CR_PERIOD part of the line, or an empty slice. */
static struct pf_slice period_in(struct pf_slice line)
{
    const char *at = pf_slice_find(line, PF_CR_PERIOD);
    return pf_slice_from(line, at ? (size_t)(at - line.bytes) : line.size);
}

/* A log that numbers its lines, as in "7: text", looks like millions of ranks. So an output is made
 * only for text that may be part of a report; else this returns NULL. */
static struct output *output_of(struct log *log, const struct pf_tagged_text *piece)
{
    uint64_t key = (uint64_t)piece->rank << 1 | piece->is_stderr, hash = pf_hash_mix(key, 0);
    for (struct pf_probe probe = pf_probe(&log->index, hash); pf_probe_next(&probe);)
        if (log->outputs.items[probe.item].key == key)
            return &log->outputs.items[probe.item];
    struct pf_slice text = piece->text;
    if (piece->ends_line && !period_in(text).size &&
        !pf_cr_next_item(&text, &(struct pf_cr_item){0}))
        return NULL;
    pf_index_add(&log->index, hash, log->outputs.count);
    PF_PUSH(log->outputs) = (struct output){.key = key, .report.rank = piece->rank};
    log->held += 2 * sizeof(struct output);
    return &PF_LAST(log->outputs);
}

/* Other text, even an empty line, can come between two rows. So a report lasts until its output
 * prints a heading, or a name for the second time. */
static void add_row(struct log *log, struct output *output, const struct pf_cr_item *row)
{
    struct pf_cr_tally tally = row->tally;
    if (tally.count == 1 && !tally.min)
        tally.min = tally.max;
    struct pf_cr_report *report = &output->report;
    if (tally.count && !pf_cr_add_row(&log->reports, report, row->name, tally)) {
        report->is_mixed = output->has_heading;
        pf_cr_finish_report(&log->reports, report);
        log->reports.has_mixed_report |= report->is_mixed = output->has_heading;
        pf_cr_add_row(&log->reports, report, row->name, tally);
    }
    if (!report->line)
        report->line = log->lines.number;
}

static void take_item(struct log *log, struct output *output, const struct pf_cr_item *item)
{
    log->has_report = output->is_in_report = true;
    if (!item->is_heading) {
        add_row(log, output, item);
        return;
    }
    /* Two headings in a row are those of ranks that print at once. */
    bool is_shared = output->has_heading && !output->report.rows.count;
    pf_cr_finish_report(&log->reports, &output->report);
    output->has_heading = true;
    output->report.line = log->lines.number;
    output->report.ranks = item->ranks;
    if (output->next_period || !is_shared)
        output->report.period = output->next_period;
    output->next_period = NULL;
}

static void take_period(struct log *log, struct output *output, struct pf_slice period)
{
    struct pf_pool *pool = log->reports.pool;
    size_t known = pool->atoms[PF_ATOM_TEXT].count;
    output->next_period = pf_pool_text(pool, period);
    log->reports.repeats_period |= pool->atoms[PF_ATOM_TEXT].count == known;
}

static void take_line(struct log *log, struct output *output, struct pf_slice line)
{
    line = pf_without_blanks(line);
    if (!line.size && output->report.rows.count)
        output->is_in_report = false;
    for (struct pf_cr_item item; pf_cr_next_item(&line, &item);)
        take_item(log, output, &item);
    if (period_in(line).size)
        take_period(log, output, period_in(line));
    if (output->is_in_report && (pf_slice_starts(line, "name ") || pf_cr_resembles_row(line))) {
        output->report.may_lack_rows = true;
        pf_import_skip(
            log->import,
            "line %llu: a timer's row is cut short or garbled; it should be the words "
            "name, n, tmin, tmax, tavg and tsum, each with its value, separated by spaces",
            (unsigned long long)log->lines.number);
    }
}

static void take_held_line(struct log *log, struct output *output)
{
    take_line(log, output, pf_buffer_slice(&output->line));
    log->held -= output->line.size;
    free(output->line.bytes);
    output->line = (struct pf_buffer){0};
}

static void take_piece(struct log *log, const struct pf_tagged_text *piece)
{
    struct output *output = output_of(log, piece);
    if (!output)
        return;
    if (piece->ends_line && !output->line.size) {
        take_line(log, output, piece->text);
    } else {
        pf_append(&output->line, piece->text);
        log->held += piece->text.size;
        if (piece->ends_line)
            take_held_line(log, output);
    }
    if (log->held + log->reports.size + pf_pool_size(log->reports.pool) >
        log->import->options->spill.memory)
        pf_fail("%s: its timer reports need more memory than --mem allows",
                log->import->facts.file);
}

bool pf_read_timer_log(struct pf_import *import)
{
    struct log log = {import, pf_lines_of(import->source), .reports.pool = pf_pool_new()};
    for (struct pf_slice line; pf_lines_next(&log.lines, &line);)
        for (struct pf_tagged_text piece = {0}; !piece.ends_line; take_piece(&log, &piece))
            pf_take_tagged_text(&line, &piece);
    if (log.has_report)
        pf_import_check_lines(import, &log.lines);

    for (size_t i = 0; i < log.outputs.count; i++) {
        struct output *output = &log.outputs.items[i];
        if (output->line.bytes)
            take_held_line(&log, output);
        output->report.may_lack_rows |= output->is_in_report;
        pf_cr_finish_report(&log.reports, &output->report);
    }
    pf_cr_drop_repeats(&log.reports, import);
    pf_cr_put_all(&log.reports, import);
    pf_lines_release(&log.lines);
    free(log.outputs.items);
    free(log.index.slots);
    return log.has_report;
}

static bool shows_report(struct pf_slice text)
{
    struct pf_cr_item item;
    if (!pf_slice_find(text, "tsum"))
        return false;
    for (struct pf_slice line; pf_slice_split(&text, '\n', &line);)
        while (pf_cr_next_item(&line, &item))
            if (!item.is_heading)
                return true;
    return false;
}

static bool recognises(const char *path, struct pf_slice start)
{
    (void)path;
    bool is_trace = pf_slice_find(start, "\"ph\"");
    return !is_trace && shows_report(start);
}

static void read_file(struct pf_import *import)
{
    if (!pf_read_timer_log(import))
        pf_import_cut(import, "it holds no cr_info report");
}

const struct pf_format pf_timers_format = {
    .name = "timers", .holds = PF_HOLDS_TALLIES, .recognises = recognises, .read = read_file};
