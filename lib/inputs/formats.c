#include "inputs/formats.h"

#include "base/text.h"
#include "formats/otf2/format.h"
#include "formats/pylom/reader.h"
#include "io/decompress.h"
#include "io/lines.h"
#include "stream/reader.h"

/* The particular before the general: MindData's files are JSON and text, and a log may start
 * like anything. */
static const struct pf_format *const formats[] = {
    &pf_sqlite_format, &pf_otf2_format,  &pf_open_mpi_format, &pf_minddata_format,
    &pf_timers_format, &pf_trace_format, &pf_swift_format,    &pf_csv_format,
};

struct pf_slice pf_peek_past_bom(struct pf_source *source)
{
    static const char bom[] = PF_BYTE_ORDER_MARK;
    if (pf_slice_starts(pf_source_peek(source, strlen(bom)), bom))
        pf_source_skip(source, strlen(bom));
    return pf_source_peek(source, PF_FORMAT_PEEK);
}

char *pf_archive_of_folder(const char *folder)
{
    return pf_otf2_anchor_of_folder(folder);
}

bool pf_is_passed_over(const char *path, const struct pf_import_options *options)
{
    for (size_t i = 0; i < PF_COUNT(formats); i++)
        if (formats[i]->passes_over && formats[i]->passes_over(path, options))
            return true;
    return false;
}

static bool is_utf16(struct pf_slice start)
{
    return pf_slice_starts(start, "\xff\xfe") || pf_slice_starts(start, "\xfe\xff") ||
           (start.size >= 4 && !start.bytes[0] != !start.bytes[1] &&
            !start.bytes[0] == !start.bytes[2] && !start.bytes[1] == !start.bytes[3]);
}

static bool is_tar(struct pf_slice start)
{
    enum { MAGIC_OFFSET = 257, HEADER_SIZE = 512 };
    return start.size >= HEADER_SIZE && start.bytes[HEADER_SIZE - 1] == 0 &&
           pf_slice_starts(pf_slice_from(start, MAGIC_OFFSET), "ustar");
}

/* Why no format can read this, whatever text it may hold; else NULL. */
static const char *obstacle(struct pf_slice start)
{
    if (!start.size)
        return "it is empty";
    if (pf_is_stream(start))
        return "it holds records already; leave pf-parse out";
    if (is_tar(start))
        return "it is a tar archive; unpack it with tar -xf, and name the folder";
    if (pf_slice_starts(start, "PK\3\4"))
        return "it is a zip archive or a workbook; unzip it, or save the sheet as CSV";
    if (is_utf16(start))
        return "it is UTF-16 text; convert it with iconv -f UTF-16 -t UTF-8";
    return NULL;
}

static bool is_text(struct pf_slice start)
{
    return !obstacle(start) && !memchr(start.bytes, 0, start.size);
}

const struct pf_format *pf_format_of(const char *path, struct pf_slice start, const char *wanted)
{
    if (obstacle(start))
        return NULL;
    for (size_t i = 0; i < PF_COUNT(formats); i++)
        if (wanted ? strcmp(wanted, formats[i]->name) == 0 : formats[i]->recognises(path, start))
            return formats[i];
    return NULL;
}

static const char *why_unknown(struct pf_slice start)
{
    if (obstacle(start))
        return obstacle(start);
    start = pf_after_space(start);
    if (pf_slice_starts(start, "[") || pf_slice_starts(start, "{"))
        return "it is JSON, but not a trace: it has neither traceEvents nor events with a ph";
    return "it is in no format that pf-parse knows; --format names one";
}

enum pf_contents pf_contents_by_name(const char *path)
{
    struct pf_slice name = pf_decompressed_name(path);
    const char *dot = memrchr(name.bytes, '.', name.size);
    struct pf_slice extension = pf_slice_from(name, dot ? (size_t)(dot - path) : name.size);
    if (pf_is_among(extension, ".pfw .json .jsonl .otf2 .sqlite .nsys-rep"))
        return PF_HOLDS_CALLS;
    if (pf_is_among(extension, ".csv .tsv"))
        return PF_HOLDS_ROWS;
    return pf_is_among(extension, ".dat") ? PF_HOLDS_TASKS : PF_HOLDS_UNKNOWN;
}

/* Whether a file in no known format is a loss, or only shares a folder with the data. A crash
 * leaves a rank's file empty or full of zeros, but config.json was never a trace. */
static bool is_loss(const char *path, const struct pf_source *source, struct pf_slice start)
{
    bool is_unreadable = !start.size || !start.bytes[0] || is_utf16(start);
    return pf_source_problem(source) || pf_slice_ends(pf_decompressed_name(path), ".pfw") ||
           (is_unreadable && pf_contents_by_name(path));
}

static void survey_by(const struct pf_format *format, const char *path, struct pf_source *source,
                      const struct pf_import_options *options, struct pf_survey *survey)
{
    struct pf_input input = {.path = pf_copy_string(pf_slice_of(path))};
    struct pf_import import = {.options = options, .input = &input, .source = source};
    format->survey(&import, survey);
    free(import.problem);
    free(input.path);
}

struct pf_survey pf_survey_file(const char *path, const struct pf_import_options *options)
{
    struct pf_source *source = pf_source_open(path);
    struct pf_slice start = pf_peek_past_bom(source);
    const struct pf_format *format = pf_format_of(path, start, options->format);
    struct pf_survey survey = {0};
    if (format)
        survey = (struct pf_survey){.archiver = format->archiver, .holds = format->holds};
    if (format && format->survey)
        survey_by(format, path, source, options, &survey);
    else if (!format && is_loss(path, source, start))
        survey = (struct pf_survey){.holds = pf_contents_by_name(path), .is_unreadable = true};
    pf_source_close(source);
    return survey;
}

static bool is_named_as_log(const char *path)
{
    struct pf_slice name = pf_decompressed_name(path);
    return pf_slice_ends(name, ".out") || pf_slice_ends(name, ".log");
}

static void count(struct pf_occurrences *occurrences, int64_t more, const struct pf_input *input)
{
    *occurrences =
        (struct pf_occurrences){more, strcmp(input->path, "-") ? input->path : "standard input"};
}

bool pf_import_file(struct pf_import *import, bool is_alone, struct pf_remarks *remarks)
{
    const struct pf_input *input = import->input;
    struct pf_file_facts *facts = &import->facts;
    struct pf_slice start = pf_peek_past_bom(import->source);
    const struct pf_format *format = pf_format_of(input->path, start, import->options->format);
    const char *problem = format ? NULL : why_unknown(start);
    bool is_wanted = format || input->was_named || is_loss(input->path, import->source, start);
    if (format) {
        facts->format = format->name;
        facts->holds = format->holds;
        format->read(import);
        problem = import->problem;
    } else if (is_text(start) && pf_read_timer_log(import)) { /* a report may come late in a log */
        facts->format = pf_timers_format.name;
        facts->holds = pf_timers_format.holds;
        problem = NULL;
    } else if (!is_wanted && is_alone) {
        pf_fail("%s: %s", facts->file, problem);
    } else if (!is_wanted) {
        count(&remarks->kinds[PF_REMARK_UNKNOWN], 1, input);
        return false;
    }

    if (pf_source_problem(import->source))
        problem = pf_source_problem(import->source);
    if (problem && is_alone && !facts->records && !import->earlier.records)
        pf_fail("%s: %s", facts->file, problem);
    if (problem)
        pf_note("%s: %s", facts->file, problem);
    facts->is_cut |= problem != NULL;
    bool is_sound = !pf_file_is_damaged(facts);
    count(&remarks->kinds[PF_REMARK_PLACED], input->has_clashing_name && facts->rank_is_place,
          input);
    pf_import_next_part(import);

    const struct pf_file_facts *sums = &import->earlier;
    if (sums->skipped > 1)
        pf_note("%s: %lld more like that were skipped", facts->file, (long long)sums->skipped - 1);
    if (!is_sound && format && format != &pf_timers_format && !import->options->format &&
        is_named_as_log(input->path))
        pf_note("%s: if it is a job's log, --format timers finds its reports", facts->file);
    count(&remarks->kinds[format == &pf_otf2_format ? PF_REMARK_CLOSED : PF_REMARK_MENDED],
          sums->mended, input);
    count(&remarks->kinds[PF_REMARK_COPIES], sums->copies, input);
    count(&remarks->kinds[PF_REMARK_IMPOSSIBLE_TIMES], sums->impossible_times, input);
    return sums->records || is_sound;
}

static void tell(struct pf_occurrences occurrences, const char *verb, const char *noun,
                 const char *why)
{
    if (occurrences.count)
        pf_note("%s %lld %s%s %s, starting with %s", verb, (long long)occurrences.count, noun,
                pf_plural(occurrences.count), why, occurrences.first_file);
}

void pf_tell_remarks(const struct pf_remarks *remarks)
{
    tell(remarks->kinds[PF_REMARK_UNKNOWN], "left out", "file", "in no known format");
    tell(remarks->kinds[PF_REMARK_PLACED], "ranked", "file",
         "by place, as the numbers in the names repeat (--rank-from can choose one)");
    tell(remarks->kinds[PF_REMARK_MENDED], "mended", "event", "in broken JSON");
    tell(remarks->kinds[PF_REMARK_CLOSED], "ended", "region", "early, where an outer one was left");
    tell(remarks->kinds[PF_REMARK_COPIES], "left out", "event",
         "that DFTracer wrote again after a fork");
    tell(remarks->kinds[PF_REMARK_IMPOSSIBLE_TIMES], "left out", "flow or async event",
         "with an impossible time");
}
