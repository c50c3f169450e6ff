#include "import/formats.h"

#include "stream/reader.h"

/* The particular before the general: MindData's files are JSON and text, and a log may look like
 * a table. */
static const struct pf_format *const formats[] = {
    &pf_minddata_format, &pf_trace_format, &pf_swift_format, &pf_timers_format, &pf_table_format,
};

struct tally {
    size_t read, strangers;
    const char *first_stranger;
};

bool pf_is_passed_over(const char *path, const struct pf_import_options *options)
{
    for (size_t i = 0; i < PF_COUNT(formats); i++)
        if (formats[i]->passes_over && formats[i]->passes_over(path, options))
            return true;
    return false;
}

static const struct pf_format *format_of(const struct pf_import *import, struct pf_slice start)
{
    const char *wanted = import->options->format;
    for (size_t i = 0; i < PF_COUNT(formats); i++)
        if (wanted ? strcmp(wanted, formats[i]->name) == 0
                   : formats[i]->recognises(import->input->path, start))
            return formats[i];
    return NULL;
}

static bool is_utf16(struct pf_slice start)
{
    return pf_slice_starts(start, "\xff\xfe") || pf_slice_starts(start, "\xfe\xff") ||
           (start.size >= 4 && !start.bytes[0] != !start.bytes[1] &&
            !start.bytes[0] == !start.bytes[2] && !start.bytes[1] == !start.bytes[3]);
}

static const char *why_unknown(struct pf_slice start)
{
    if (pf_is_stream(start))
        return "it holds records already; leave pf-parse out";
    if (is_utf16(start))
        return "it is UTF-16 text; convert it with iconv -f UTF-16 -t UTF-8";
    return "it is in no format that pf-parse knows; --format names one";
}

static void import_file(struct pf_import *import, bool is_alone, struct tally *tally)
{
    struct pf_slice start = pf_source_peek(import->source, PF_FORMAT_PEEK);
    struct pf_file_facts *facts = &import->facts;
    const struct pf_format *format =
        start.size && !pf_is_stream(start) ? format_of(import, start) : NULL;
    if (format) {
        facts->format = format->name;
        format->read(import);
    } else if (start.size && !import->input->was_named && !is_utf16(start)) {
        if (tally->strangers++ == 0)
            tally->first_stranger = import->input->path;
        return;
    }

    const char *problem = pf_source_problem(import->source);
    if (!format && !problem)
        problem = start.size ? why_unknown(start) : "it is empty";
    if (problem && is_alone && !facts->records)
        pf_fail("%s: %s", facts->file, problem);
    if (problem)
        pf_note("%s: %s", facts->file, problem);
    if (facts->skipped > 1)
        pf_note("%s: %lld more like that were skipped", facts->file, (long long)facts->skipped - 1);
    facts->is_cut |= problem != NULL;
    tally->read += facts->records || !pf_file_is_damaged(facts);
    pf_put_file_mark(import->out, facts);
}

void pf_import_all(const struct pf_inputs *inputs, const struct pf_import_options *options,
                   struct pf_consumer *out)
{
    struct tally tally = {0};
    for (const struct pf_input *input = inputs->items; input < inputs->items + inputs->count;
         input++) {
        struct pf_import import = {options, input, pf_source_open(input->path), out, {0}};
        import.facts =
            (struct pf_file_facts){.file = pf_source_name(import.source),
                                   .format = "unknown",
                                   .rank = input->rank,
                                   .rank_is_place = input->rank_origin == PF_RANK_BY_PLACE,
                                   .first = INT64_MAX,
                                   .last = INT64_MIN};
        import_file(&import, inputs->total == 1, &tally);
        pf_source_close(import.source);
    }
    if (tally.strangers)
        pf_note("left out %zu file%s in no known format, first %s", tally.strangers,
                pf_plural((int64_t)tally.strangers), tally.first_stranger);
    if (!tally.read && inputs->count == inputs->total)
        pf_fail("nothing could be read");
}
