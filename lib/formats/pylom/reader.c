#include "formats/pylom/reader.h"

#include "formats/import.h"
#include "formats/pylom/repeats.h"
#include "formats/pylom/tag.h"
#include "io/lines.h"
#include "timer/layout.h"

/* One output of one rank, or all that has no tag. */
struct writer {
    uint64_t key;
    struct pf_buffer line; /* so far, while other writers cut in */
    struct pf_cr_report report;
    const struct pf_text *next_period;
    bool has_heading;
    bool is_in_report; /* the empty line that ends it has not come */
};

struct log {
    struct pf_import *import;
    struct pf_lines lines;
    PF_LIST(struct writer) writers;
    struct pf_index index;
    size_t held; /* bytes in the writers */
    struct pf_cr_ledger ledger;
    bool has_report;
};

/* What the line before one of the library's reports says that it covers; empty for other lines. */
static struct pf_slice period_in(struct pf_slice line)
{
    const char *at = memmem(line.bytes, line.size, PF_CR_PERIOD, strlen(PF_CR_PERIOD));
    return pf_slice_from(line, at ? (size_t)(at - line.bytes) : line.size);
}

/* NULL if it is new and has nothing to say: a log that numbers its lines seems to have millions. */
static struct writer *writer_of(struct log *log, const struct pf_tagged_text *piece)
{
    uint64_t key = (uint64_t)piece->rank << 1 | piece->is_stderr, hash = pf_hash_mix(key, 0);
    for (struct pf_probe probe = pf_probe(&log->index, hash); pf_probe_next(&probe);)
        if (log->writers.items[probe.item].key == key)
            return &log->writers.items[probe.item];
    struct pf_slice text = piece->text;
    if (piece->ends_line && !period_in(text).size &&
        !pf_cr_next_item(&text, &(struct pf_cr_item){0}))
        return NULL;
    pf_index_add(&log->index, hash, log->writers.count);
    PF_PUSH(log->writers) = (struct writer){.key = key, .report.rank = piece->rank};
    log->held += 2 * sizeof(struct writer);
    return &PF_LAST(log->writers);
}

/* Other output, even an empty line, can come between two rows. So a report lasts until its writer
 * prints a heading, or a name for the second time. */
static void add_row(struct log *log, struct writer *writer, const struct pf_cr_item *row)
{
    struct pf_cr_tally tally = row->tally;
    if (tally.count == 1 && !tally.min)
        tally.min = tally.max;
    struct pf_cr_report *report = &writer->report;
    if (tally.count && !pf_cr_add_row(&log->ledger, report, row->name, tally)) {
        report->is_mixed = writer->has_heading;
        pf_cr_enter(&log->ledger, report);
        log->ledger.has_mixed_report |= report->is_mixed = writer->has_heading;
        pf_cr_add_row(&log->ledger, report, row->name, tally);
    }
    if (!report->line)
        report->line = log->lines.number;
}

static void take_item(struct log *log, struct writer *writer, const struct pf_cr_item *item)
{
    log->has_report = writer->is_in_report = true;
    if (!item->is_heading) {
        add_row(log, writer, item);
        return;
    }
    /* Two headings in a row are those of ranks that print at once. */
    bool is_shared = writer->has_heading && !writer->report.rows.count;
    pf_cr_enter(&log->ledger, &writer->report);
    writer->has_heading = true;
    writer->report.line = log->lines.number;
    writer->report.ranks = item->ranks;
    if (writer->next_period || !is_shared)
        writer->report.period = writer->next_period;
    writer->next_period = NULL;
}

static void take_period(struct log *log, struct writer *writer, struct pf_slice period)
{
    struct pf_pool *pool = log->ledger.pool;
    size_t known = pool->atoms[PF_ATOM_TEXT].count;
    writer->next_period = pf_pool_text(pool, period);
    log->ledger.repeats_period |= pool->atoms[PF_ATOM_TEXT].count == known;
}

static void take_line(struct log *log, struct writer *writer, struct pf_slice line)
{
    line = pf_without_blanks(line);
    if (!line.size && writer->report.rows.count)
        writer->is_in_report = false;
    for (struct pf_cr_item item; pf_cr_next_item(&line, &item);)
        take_item(log, writer, &item);
    if (period_in(line).size)
        take_period(log, writer, period_in(line));
    if (writer->is_in_report && (pf_slice_starts(line, "name ") || pf_cr_resembles_row(line))) {
        writer->report.may_lack_rows = true;
        pf_import_skip(
            log->import,
            "line %llu: a timer's row is cut short or garbled; it should be the words "
            "name, n, tmin, tmax, tavg and tsum, each with its value, separated by spaces",
            (unsigned long long)log->lines.number);
    }
}

static void take_held_line(struct log *log, struct writer *writer)
{
    take_line(log, writer, pf_buffer_slice(&writer->line));
    log->held -= writer->line.size;
    free(writer->line.bytes);
    writer->line = (struct pf_buffer){0};
}

static void take_piece(struct log *log, const struct pf_tagged_text *piece)
{
    struct writer *writer = writer_of(log, piece);
    if (!writer)
        return;
    if (piece->ends_line && !writer->line.size) {
        take_line(log, writer, piece->text);
    } else {
        pf_append(&writer->line, piece->text);
        log->held += piece->text.size;
        if (piece->ends_line)
            take_held_line(log, writer);
    }
    if (log->held + log->ledger.size + pf_pool_size(log->ledger.pool) >
        log->import->options->spill.memory)
        pf_fail("%s: its timer reports need more memory than --mem allows",
                log->import->facts.file);
}

bool pf_read_timer_log(struct pf_import *import)
{
    struct log log = {import, pf_lines_of(import->source), .ledger.pool = pf_pool_new()};
    for (struct pf_slice line; pf_lines_next(&log.lines, &line);)
        for (struct pf_tagged_text piece = {0}; !piece.ends_line; take_piece(&log, &piece))
            pf_take_tagged_text(&line, &piece);
    if (log.has_report)
        pf_import_check_lines(import, &log.lines);

    for (size_t i = 0; i < log.writers.count; i++) {
        struct writer *writer = &log.writers.items[i];
        if (writer->line.bytes)
            take_held_line(&log, writer);
        writer->report.may_lack_rows |= writer->is_in_report;
        pf_cr_enter(&log.ledger, &writer->report);
    }
    pf_cr_drop_repeats(&log.ledger, import);
    pf_cr_put_all(&log.ledger, import);
    pf_lines_release(&log.lines);
    free(log.writers.items);
    free(log.index.slots);
    return log.has_report;
}

static bool shows_report(struct pf_slice text)
{
    struct pf_cr_item item;
    if (!memmem(text.bytes, text.size, "tsum", strlen("tsum")))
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
    bool is_trace = memmem(start.bytes, start.size, "\"ph\"", strlen("\"ph\""));
    return !is_trace && shows_report(start);
}

static void read_file(struct pf_import *import)
{
    if (!pf_read_timer_log(import))
        pf_import_cut(import, "it holds no cr_info report");
}

const struct pf_format pf_timers_format = {
    .name = "timers", .holds = PF_HOLDS_TALLIES, .recognises = recognises, .read = read_file};
