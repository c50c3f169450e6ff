/* Feeds each record to all the analyses at once, and makes a section of each at the end. */
#include "report/run.h"

#include <inttypes.h>

#include "calls/nest/nest.h"
#include "profile/imbalance.h"
#include "profile/reduce.h"
#include "ranks/idle.h"
#include "ranks/info.h"
#include "record/field.h"
#include "report/html.h"
#include "report/mosaic.h"
#include "report/page.h"
#include "report/steps.h"
#include "report/views.h"

/* The bytes that each section may take. Steps get what the others leave. */
enum {
    FRAME_BYTES = 100000,
    HEALTH_BYTES = 250000,
    PROFILE_BYTES = 700000,
    IMBALANCE_BYTES = 350000,
    IDLE_BYTES = 250000,
    FLAME_BYTES = 800000,
    TIMELINE_BYTES = 1500000,
    MATRIX_BYTES = 700000,
};

_Static_assert(FRAME_BYTES + HEALTH_BYTES + PROFILE_BYTES + IMBALANCE_BYTES + IDLE_BYTES +
                       FLAME_BYTES + TIMELINE_BYTES + MATRIX_BYTES <
                   PF_REPORT_LIMIT,
               "the sections must fit the page");

enum { MOST_ROWS = 2000, MEMORY_SHARES = 8 };

#define NARROWEST_FRAME 1e-4

enum { HEALTH, PROFILE, IMBALANCE, IDLE, TABLES, TREE = TABLES, LANES, ANALYSES };

struct report {
    struct pf_consumer input, *nester, nested;
    struct pf_run_report_options options;
    struct pf_buffer *out;

    struct pf_consumer *analyses[ANALYSES];
    struct pf_html_table tables[TABLES];
    struct pf_tree tree;
    struct pf_lanes *lanes;
    struct pf_step_views *steps;

    struct pf_mosaic mosaic;

    char *first_file; /* a table only if all files are */
    int64_t files, tables_read, first_rank;
    bool has_several_ranks;
};

static void count_file(struct report *report, const struct pf_file_facts *facts)
{
    bool is_table = facts->holds == PF_HOLDS_ROWS;
    if (!report->files || (!is_table && report->files == report->tables_read)) {
        free(report->first_file);
        report->first_file = pf_copy_string(pf_slice_of(facts->file));
    }
    report->files++;
    report->tables_read += is_table;
}

static void put_nested(struct pf_consumer *nested, const struct pf_record *record)
{
    struct report *report = PF_OWNER(struct report, nested, nested);
    struct pf_file_facts facts;
    if (pf_is_event(record)) {
        report->first_rank = report->first_rank < 0 ? record->track->rank : report->first_rank;
        report->has_several_ranks |= record->track->rank != report->first_rank;
    } else {
        pf_mosaic_put(&report->mosaic, record);
        if (pf_read_file_mark(record, &facts))
            count_file(report, &facts);
    }
    pf_step_views_put(report->steps, record);
    for (size_t i = 0; i < ANALYSES && record->kind != PF_ROW; i++)
        pf_put(report->analyses[i], record);
}

/* Files of tasks and tallies are nested here, as other tools take them without pf-nest too. */
static void put(struct pf_consumer *input, const struct pf_record *record)
{
    struct report *report = (struct report *)input;
    struct pf_file_facts facts;
    bool needs_nesting = false;
    if (pf_is_event(record)) {
        needs_nesting = !record->track->is_nested;
    } else if (pf_read_file_mark(record, &facts)) {
        needs_nesting = !facts.is_nested;
        if (needs_nesting && facts.holds == PF_HOLDS_CALLS)
            pf_fail_unnested("the report of a trace");
    } else if (pf_is_mark(record, PF_MARK_LOOSE)) {
        pf_put(report->nester, record);
    }
    pf_put(needs_nesting ? report->nester : &report->nested, record);
}

static void add_sections(struct report *report, struct pf_html_page *page)
{
    struct pf_buffer part = {0};
    struct pf_html_table *tables = report->tables;
    struct pf_lanes *lanes = report->lanes;
    pf_html_table_finish(&tables[HEALTH], "pf-info", &part);
    pf_html_page_add(page, "health", "Files", "Whether the run is whole. Problems come first.",
                     &part);

    pf_html_table_finish(&tables[PROFILE], "pf-reduce", &part);
    pf_html_page_add(page, "profile", "Profile",
                     "Time by name, over all ranks and threads. <b>total</b> includes callees, and "
                     "<b>self</b> does not.",
                     &part);

    if (report->tree.has_given_up)
        pf_append_string(&part, "<p class=remark>There are more call paths than fit in memory; a "
                                "larger <code>--mem</code> draws them.</p>\n");
    else
        pf_append_flame_view(&part, &report->tree, FLAME_BYTES);
    pf_html_page_add(page, "flame", "Flame graph",
                     "Each call hangs below its caller, as wide as its time. Click one to zoom.",
                     &part);

    struct pf_timeline timeline = {.subset = pf_all_lanes(lanes), .has_legend = true};
    timeline.scale = pf_timeline_scale(lanes, timeline.subset, PF_ZERO_THAT_FITS);
    if (lanes->shown_count)
        pf_append_timeline_view(&part, lanes, timeline, TIMELINE_BYTES);
    pf_html_page_add(page, "timeline", "Timeline",
                     "Spans finer than a pixel share a lane's height, and are paler where it was "
                     "partly idle.",
                     &part);

    pf_html_table_finish(&tables[IMBALANCE], "pf-imbalance", &part);
    part.size = report->has_several_ranks ? part.size : 0;
    pf_html_page_add(
        page, "imbalance", "Imbalance",
        "Each name's time less waiting, compared over ranks. <b>imbalance</b> is max over mean, "
        "and <b>saving</b> is max less mean.",
        &part);

    pf_html_table_finish(&tables[IDLE], "pf-idle --per-rank", &part);
    pf_html_page_add(page, "idle", "Idle time",
                     "The time that each rank's threads spent in spans, and before, between and "
                     "after them. Beside a GPU, the host's row is its busiest thread.",
                     &part);

    struct pf_bins *cells = pf_mosaic_finish(&report->mosaic);
    if (cells && cells->rows.count)
        pf_append_matrix_view(&part, cells, MATRIX_BYTES);
    if (cells)
        pf_bins_free(cells);
    pf_html_page_add(page, "matrix", "Matrix", "Colours are logarithmic, and white is nothing.",
                     &part);

    pf_step_views_finish(report->steps, lanes, PF_REPORT_LIMIT - FRAME_BYTES - page->body.size,
                         &part);
    pf_html_page_add(page, "steps", "Steps",
                     "Each rank's tasks. The ranks of a step share a time range, and "
                     "<b>percent</b> is of the step's length on all of the rank's threads.",
                     &part);
    free(part.bytes);
}

static void summarise(const struct report *report, struct pf_buffer *out)
{
    int64_t spans = (int64_t)report->lanes->span_count,
            threads = (int64_t)report->lanes->thread_count;
    int64_t streams = (int64_t)report->lanes->stream_count;
    int64_t other_rows = report->mosaic.other_rows;
    int64_t problems = (int64_t)report->tables[HEALTH].problems;
    pf_append_format(out, "%" PRId64 " file%s", report->files, pf_plural(report->files));
    if (spans)
        pf_append_format(out, ", with %" PRId64 " span%s on %" PRId64 " thread%s", spans,
                         pf_plural(spans), threads, pf_plural(threads));
    if (streams)
        pf_append_format(out, " and %" PRId64 " GPU stream%s", streams, pf_plural(streams));
    pf_append_string(out, ".");
    if (problems)
        pf_append_format(out, " <a class=problem href=\"#health\">%" PRId64 " problem%s found.</a>",
                         problems, pf_plural(problems));
    if (other_rows) {
        pf_note("left out %" PRId64 " row%s that neither are spans nor make a matrix", other_rows,
                pf_plural(other_rows));
        pf_append_format(out, " Left out: %" PRId64 " row%s of other tables.", other_rows,
                         pf_plural(other_rows));
    }
}

/* The name of the one file, or else that of the first file's folder. */
static const char *title_of(struct report *report)
{
    char *path = report->first_file;
    if (report->options.title)
        return report->options.title;
    if (path && (report->files == 1 || report->files == report->tables_read + 1))
        return basename(path);
    char *slash = path ? strrchr(path, '/') : NULL;
    if (slash)
        *slash = 0;
    return slash && strspn(basename(path), ".") < strlen(basename(path)) ? basename(path)
                                                                         : "Performance report";
}

static void close_report(struct pf_consumer *consumer)
{
    struct report *report = (struct report *)consumer;
    pf_close(report->nester);
    for (size_t i = 0; i < ANALYSES; i++)
        pf_close(report->analyses[i]);

    struct pf_html_page page = {0};
    struct pf_buffer summary = {0};
    add_sections(report, &page);
    summarise(report, &summary);
    pf_html_page_finish(&page, title_of(report), pf_buffer_string(&summary), report->out);
    free(summary.bytes);
    pf_tree_release(&report->tree);
    pf_lanes_free(report->lanes);
    free(report->first_file);
    free(report);
}

static void open_tables(struct report *report, struct pf_spill spill)
{
    /* One row more than is shown tells that there are more. */
    static const struct pf_profile_options profile = {{.is_quiet = true}, .top = MOST_ROWS + 1};
    static const struct pf_imbalance_options imbalance = {{.is_quiet = true}, .top = MOST_ROWS + 1};
    static const size_t budgets[TABLES] = {HEALTH_BYTES, PROFILE_BYTES, IMBALANCE_BYTES,
                                           IDLE_BYTES};
    struct pf_html_table *tables = report->tables;
    for (size_t i = 0; i < TABLES; i++)
        tables[i] = pf_html_table(budgets[i], MOST_ROWS);
    report->analyses[HEALTH] = pf_info_open(PF_INFO_PROBLEMS_FIRST, &tables[HEALTH].input);
    report->analyses[PROFILE] = pf_profile_open(&profile, spill, &tables[PROFILE].input);
    report->analyses[IMBALANCE] = pf_imbalance_open(&imbalance, spill, &tables[IMBALANCE].input);
    report->analyses[IDLE] = pf_idle_open(
        &(struct pf_idle_options){.per_rank = true, .spill = spill}, &tables[IDLE].input);
}

struct pf_consumer *pf_run_report_open(const struct pf_run_report_options *options,
                                       struct pf_buffer *out)
{
    struct report *report = PF_NEW(struct report);
    struct pf_spill spill = pf_spill_share(options->spill, MEMORY_SHARES);
    *report = (struct report){{.put = put, .close = close_report},
                              .nested.put = put_nested,
                              .options = *options,
                              .out = out,
                              .tree = {.is_quiet = true, .may_give_up = true},
                              .first_rank = -1};
    open_tables(report, spill);
    pf_flame_prepare(&report->tree, NARROWEST_FRAME);
    report->analyses[TREE] = pf_tree_open(&report->tree, pf_spill_share(options->spill, 2));
    report->lanes = pf_lanes_new(&(struct pf_lanes_options){
        .columns = PF_REPORT_INCHES * PF_REPORT_DPI, .expand = 1, .spill = options->spill});
    report->analyses[LANES] = &report->lanes->input;
    report->steps = pf_step_views_new(spill);
    report->mosaic = (struct pf_mosaic){spill, .status = options->status};
    report->nester = pf_nester_open(pf_spill_share(options->spill, 4), &report->nested);
    return &report->input;
}
