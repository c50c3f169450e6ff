/* For each rank of each time step, its timeline and its tasks. */
#include <inttypes.h>

#include "formats/text/readable.h"
#include "profile/reduce.h"
#include "record/hidden_meta.h"
#include "report/sections.h"

enum {
    MOST_VIEWS = 256, /* more than a page has room for */
    TABLE_BYTES = 50000,
    LEAST_PICTURE_BYTES = 60000,
};

struct view {
    const struct pf_text *file;
    int64_t rank;
    double thread_time; /* the step's length, times the rank's threads */
    struct pf_html_table tasks;
};

struct step_views {
    struct pf_consumer rows, input, *profile; /* the first takes those of the last */
    struct pf_pool *pool;
    struct view list[MOST_VIEWS];
    size_t count;
    uint64_t track_serial;
    bool track_has_view;
};

static struct view *find_view(struct step_views *views, const struct pf_text *file, pf_int rank)
{
    for (struct view *view = views->list; view < views->list + views->count; view++)
        if (view->rank == rank && pf_text_equal(view->file, file))
            return view;
    return NULL;
}

#define TASK_STATS "count,min,max,sum,mean"
enum { SUM = 3, STAT_COUNT = 5, FILE_KEY = STAT_COUNT, RANK_KEY, NAME_KEY };

static void take_row(struct pf_consumer *rows, const struct pf_record *row)
{
    struct step_views *views = (struct step_views *)rows;
    struct view *view = find_view(views, row->values[FILE_KEY].text, row->values[RANK_KEY].integer);
    struct pf_value values[STAT_COUNT + 2];
    memcpy(values, row->values, STAT_COUNT * sizeof *values);
    values[STAT_COUNT] =
        view->thread_time > 0 ? pf_real(pf_to_real(values[SUM]) / view->thread_time) : pf_none();
    values[STAT_COUNT + 1] = row->values[NAME_KEY];
    struct pf_record task = pf_row(pf_pool_columns(views->pool, TASK_STATS ",share,name"), values);
    pf_put(&view->tasks.input, &task);
}

static const char glossary[] =
    "name: The type of task\n"
    "count: Its tasks\n"
    "min: The shortest\n"
    "max: The longest\n"
    "sum: All of them\n"
    "mean: The mean\n"
    "share: The sum, over the step's length on all of the rank's threads\n";

static void take_step(struct step_views *views, const struct pf_track *track, struct pf_step step)
{
    struct view *view = find_view(views, track->file, track->rank);
    if (!view && views->count < MOST_VIEWS) {
        view = &views->list[views->count++];
        *view = (struct view){pf_adopt_text(views->pool, track->file), track->rank,
                              .tasks = pf_html_table(TABLE_BYTES, glossary)};
    }
    if (view)
        view->thread_time += (double)(step.end - step.start);
    views->track_serial = 0;
}

static void take_span(struct step_views *views, const struct pf_record *span)
{
    if (span->track->atom.serial != views->track_serial) {
        views->track_serial = span->track->atom.serial;
        views->track_has_view = find_view(views, span->track->file, span->track->rank);
    }
    if (views->track_has_view)
        pf_put(views->profile, span);
}

static void take(struct pf_consumer *input, const struct pf_record *record)
{
    struct step_views *views = PF_OWNER(struct step_views, input, input);
    struct pf_step step;
    struct pf_record dropped;
    if (record->kind == PF_SPAN) {
        take_span(views, record);
    } else if (pf_read_step(record, &step)) {
        take_step(views, record->track, step);
    } else if (record->kind == PF_MARK) {
        struct pf_pool *pool = pf_pool_new();
        if (pf_read_hidden_meta(record, pool, &dropped) && pf_read_step(&dropped, &step))
            take_step(views, dropped.track, step);
        pf_pool_free(pool);
    }
}

/* The ranks of one step, which share a time range. */
static struct pf_lane_subset step_of(struct pf_lane_subset all, const struct pf_lane_group *group)
{
    struct pf_lane_subset step = {group, group};
    while (step.begin > all.begin && step.begin[-1].file == group->file)
        step.begin--;
    while (step.end < all.end && step.end->file == group->file)
        step.end++;
    return step;
}

static void append_view(struct pf_buffer *out, struct view *view, struct pf_lanes *lanes,
                        const struct pf_lane_group *group, bool is_open, size_t picture_budget)
{
    pf_append_format(out, "<details%s><summary>", is_open ? " open" : "");
    pf_append_markup(out, pf_slice_of(basename(group->file->bytes)));
    pf_append_format(out, ", rank %" PRId64 " <span class=remark>", group->rank);
    pf_append_readable(out, pf_time(group->step.end - group->step.start));
    pf_append_format(out, " on %zu thread%s</span></summary>\n", group->lane_count,
                     pf_plural((int64_t)group->lane_count));
    struct pf_timeline timeline = {
        .subset = {group, group + 1},
        .scale = pf_timeline_scale(lanes, step_of(pf_all_lanes(lanes), group), PF_ZERO_OF_RUN)};
    pf_append_timeline_image(out, lanes, timeline, false, picture_budget);
    if (!view->tasks.shown)
        pf_append_string(out, "<p>This rank ran no tasks.</p>\n");
    pf_html_table_finish(&view->tasks, "pf-reduce --by file,rank,name", out);
    pf_append_string(out, "</details>\n");
}

static void append_views(struct step_views *views, struct pf_lanes *lanes, size_t budget,
                         struct pf_buffer *out)
{
    struct pf_lane_subset all = pf_all_lanes(lanes);
    size_t end = out->size + budget, shown = 0, left_out = 0;
    for (const struct pf_lane_group *group = all.begin; group < all.end; group++) {
        if (!group->has_step)
            continue;
        struct view *view = left_out ? NULL : find_view(views, group->file, group->rank);
        size_t before = out->size, fair_share = (end - before) / (size_t)(all.end - group);
        if (view)
            append_view(out, view, lanes, group, !shown, PF_MAX(fair_share, LEAST_PICTURE_BYTES));
        if (view && out->size <= end) {
            shown++;
        } else {
            out->size = before;
            left_out++;
        }
    }
    if (left_out)
        pf_append_format(
            out,
            "<p class=remark>%zu more did not fit; <code>pf-timeline --per-rank</code> "
            "draws them all.</p>\n",
            left_out);
}

static void close_input(struct pf_consumer *input)
{
    pf_close(PF_OWNER(struct step_views, input, input)->profile);
}

void pf_report_steps(struct pf_report *report, size_t budget)
{
    static const struct pf_profile_options options = {
        .grouping = {.by = "file,rank,name", .is_quiet = true}, .stats = TASK_STATS};
    if (!report->has_steps)
        return;
    struct step_views *views = PF_NEW(struct step_views);
    views->rows.put = take_row;
    views->input = (struct pf_consumer){.put = take, .close = close_input};
    views->profile = pf_profile_open(&options, report->spill, &views->rows);
    views->pool = pf_pool_new();
    pf_report_feed(report, &views->input);
    append_views(views, report->lanes, budget, &report->page.sections[PF_SECTION_STEPS]);
    for (size_t i = 0; i < views->count; i++)
        pf_html_table_release(&views->list[i].tasks);
    pf_pool_free(views->pool);
    free(views);
}
