/* The timeline as data for the script, and as a picture for print and for a page without scripts.
 *
 * A lane's bars are numbers: the depth; the start, less that of the bar before, in zigzag; the
 * length; twice the number of the name, plus 1 for a sum of spans; and for a sum, its busy percent.
 * Where all spans do not fit the page, the short ones of each row are summed, over ever longer
 * stretches until they do. */
#include <inttypes.h>
#include <math.h>

#include "base/number.h"
#include "base/varint.h"
#include "draw/gutter.h"
#include "formats/text/readable.h"
#include "record/short_name.h"
#include "report/html.h"
#include "report/sections.h"

/* Stated in docs/report.md. */
enum { MOST_ROWS = 4000, MOST_DEPTHS = 200 };
enum { BYTES_PER_SUM = 8 }; /* about, allowing for rows that are partly empty */
enum { LANES_AT_A_GLANCE = 24, LONGEST_LABEL = 60, FINEST_SUMS = 100000 /* to a row */ };

/* Bars of one row that are being summed. Its name is found by a vote, in which each bar weighs its
 * time: one that has most of the time always wins. */
struct sum {
    int64_t start, end;
    double busy, lead;
    pf_paint paint;
    bool is_used, has_several;
};

struct lane_data {
    const struct pf_lane_group *group; /* NULL for a lane that is left out */
    struct sum *sums;                  /* by depth */
    uint32_t depths;
    int64_t last_start;
    struct pf_buffer bars;
};

struct encoder {
    struct pf_lanes *all;
    struct pf_time_scale scale;
    struct lane_data *lanes; /* by their numbers */
    size_t rows, lanes_left_out;
    bool is_cut; /* deep rows are left out */

    double grain; /* the longest stretch to sum */
    size_t bars_size, names_budget;
    struct pf_memo name_numbers;
    struct pf_buffer names, scratch;
};

/* Number 0 stands for all names past the budget. */
static uint32_t number_of_name(struct encoder *encoder, pf_paint paint)
{
    const struct pf_names *names = &encoder->all->names;
    uint32_t number;
    if (pf_memo_get(&encoder->name_numbers, paint, 0, &number))
        return number;
    if (paint >= PF_UNLISTED || encoder->names.size > encoder->names_budget)
        return 0;
    struct pf_slice name = pf_names_text(names, paint),
                    short_name = pf_short_name(name, &encoder->scratch);
    pf_append_string(&encoder->names, ",[");
    pf_append_data_text(&encoder->names, name);
    pf_append_byte(&encoder->names, ',');
    pf_append_data_text(&encoder->names,
                        short_name.size < name.size ? short_name : pf_slice_of(""));
    pf_append_format(&encoder->names, ",\"#%06x\"]", pf_names_colour(names, paint) & PF_PAPER);
    return pf_memo_set(&encoder->name_numbers, paint, 0, (uint32_t)encoder->name_numbers.count + 1);
}

static void write_sum(struct encoder *encoder, struct lane_data *lane, uint32_t depth)
{
    struct sum *sum = &lane->sums[depth];
    if (!sum->is_used)
        return;
    size_t before = lane->bars.size;
    pf_append_data_number(&lane->bars, depth);
    pf_append_data_number(&lane->bars,
                          pf_zigzag((uint64_t)sum->start - (uint64_t)lane->last_start));
    pf_append_data_number(&lane->bars, (uint64_t)sum->end - (uint64_t)sum->start);
    pf_append_data_number(&lane->bars, 2 * number_of_name(encoder, sum->paint) + sum->has_several);
    if (sum->has_several)
        pf_append_data_number(
            &lane->bars,
            (unsigned)fmin(100 * sum->busy / fmax((double)(sum->end - sum->start), 1), 100));
    encoder->bars_size += lane->bars.size - before;
    lane->last_start = sum->start;
    sum->is_used = false;
}

static void take_bar(void *context, const struct pf_bar *bar)
{
    struct encoder *encoder = context;
    struct lane_data *lane = &encoder->lanes[bar->lane];
    uint32_t depth = bar->depth - encoder->all->lanes.items[bar->lane].least_depth;
    if (depth >= lane->depths)
        return;
    struct sum *sum = &lane->sums[depth];
    int64_t zero = pf_timeline_zero(&encoder->scale, lane->group), start = bar->start - zero,
            end = bar->end - zero;
    double busy = (double)bar->busy;
    if (!sum->is_used ||
        (double)PF_MAX(end, sum->end) - (double)PF_MIN(start, sum->start) >= encoder->grain) {
        write_sum(encoder, lane, depth);
        *sum = (struct sum){start, end, busy, busy, bar->paint, true, bar->name == PF_SEVERAL};
        return;
    }
    double lead = sum->lead + (bar->paint == sum->paint ? busy : -busy);
    *sum = (struct sum){PF_MIN(start, sum->start),
                        PF_MAX(end, sum->end),
                        sum->busy + busy,
                        fabs(lead),
                        lead < 0 ? bar->paint : sum->paint,
                        true,
                        true};
}

/* Returns the bytes that the bars and their names take. */
static size_t encode_bars(struct encoder *encoder)
{
    struct lane_data *lanes = encoder->lanes, *end = lanes + encoder->all->lanes.count;
    encoder->bars_size = encoder->names.size = 0;
    pf_memo_clear(&encoder->name_numbers);
    for (struct lane_data *lane = lanes; lane < end; lane++) {
        lane->bars.size = 0;
        lane->last_start = 0;
    }
    pf_bars_visit(&encoder->all->bars, INT64_MIN, INT64_MAX, take_bar, encoder);
    for (struct lane_data *lane = lanes; lane < end; lane++)
        for (uint32_t depth = 0; depth < lane->depths; depth++)
            write_sum(encoder, lane, depth);
    return pf_base64_size(encoder->bars_size) + encoder->names.size;
}

/* The lane's object in the data, but for its bars and its end. */
static void append_lane_head(struct pf_buffer *out, struct encoder *encoder,
                             const struct pf_lane_group *group, size_t nth)
{
    const struct pf_lanes *all = encoder->all;
    const struct pf_lane *lane = &all->lanes.items[group->lanes[nth]];
    struct pf_buffer *text = &encoder->scratch;
    text->size = 0;
    if (!nth && all->groups.count > 1 && (group->rank_is_place || group->has_step))
        pf_append_format(text, "%s%s", basename(group->file->bytes),
                         group->rank_is_place ? "" : ", ");
    if (!nth && all->groups.count > 1 && !group->rank_is_place)
        pf_append_format(text, "rank %" PRId64, group->rank);
    pf_append_string(out, "{\"group\":");
    pf_append_data_text(out, pf_text_end(pf_buffer_slice(text), LONGEST_LABEL));
    text->size = 0;
    if (lane->device != PF_HOST)
        pf_append_format(text, "GPU %" PRId64 " ", lane->device);
    else if (!lane->name && !lane->track->tid.word)
        pf_append_string(text, "thread ");
    pf_append_lane_name(text, lane);
    pf_append_string(out, ",\"label\":");
    pf_append_data_text(out, pf_text_start(pf_buffer_slice(text), LONGEST_LABEL));
    pf_append_format(out, ",\"kind\":\"%s\",\"bars\":",
                     lane->has_ranges          ? "ranges"
                     : lane->device == PF_HOST ? "thread"
                                               : "stream");
}

/* Takes the first lanes whose rows and labels fit. Returns the bytes of the labels. */
static size_t choose_lanes(struct encoder *encoder, size_t budget)
{
    struct pf_lane_subset subset = pf_all_lanes(encoder->all);
    struct pf_buffer heads = {0};
    for (const struct pf_lane_group *group = subset.begin; group < subset.end; group++) {
        for (size_t i = 0; i < group->lane_count; i++) {
            if (encoder->rows >= MOST_ROWS || heads.size > budget) {
                encoder->lanes_left_out++;
                continue;
            }
            uint32_t depths = pf_lane_depths(&encoder->all->lanes.items[group->lanes[i]]);
            encoder->is_cut |= depths > MOST_DEPTHS;
            depths = PF_MIN(depths, MOST_DEPTHS);
            encoder->lanes[group->lanes[i]] = (struct lane_data){
                group, pf_allocate(depths, sizeof(struct sum)), .depths = depths};
            append_lane_head(&heads, encoder, group, i);
            pf_append_string(&heads, "\"====\"},");
            encoder->rows += depths;
        }
    }
    free(heads.bytes);
    return heads.size;
}

/* `zero` is what pf-clip needs for its offsets to be the times of the axis. */
static void append_data(struct pf_buffer *out, struct encoder *encoder)
{
    struct pf_lane_subset subset = pf_all_lanes(encoder->all);
    pf_append_format(out, PF_DATA_START "{\"from\":%.17g,\"to\":%.17g,\"zero\":\"",
                     encoder->scale.range.from, encoder->scale.range.to);
    if (subset.begin->has_step)
        pf_append_byte(out, '0');
    else if (encoder->scale.zero == PF_ZERO_OF_RUN && encoder->all->groups.count > 1)
        pf_append_microseconds(out, encoder->scale.run_start);
    pf_append_format(
        out, "\",\"names\":[[\"(a name that did not fit the page)\",\"\",\"#%06x\"]%s],\"lanes\":[",
        PF_GREY, pf_buffer_string(&encoder->names));
    for (const struct pf_lane_group *group = subset.begin; group < subset.end; group++) {
        for (size_t i = 0; i < group->lane_count && encoder->lanes[group->lanes[i]].group; i++) {
            append_lane_head(out, encoder, group, i);
            pf_append_data_bytes(out, pf_buffer_slice(&encoder->lanes[group->lanes[i]].bars));
            pf_append_string(out, "},");
        }
    }
    pf_end_data_list(out, ']');
    pf_append_string(out, "}" PF_DATA_END);
}

struct timeline_image {
    struct pf_lanes *lanes;
    struct pf_timeline timeline;
};

static void paint(void *subject, const struct pf_picture *picture, struct pf_buffer *out)
{
    struct timeline_image *image = subject;
    image->timeline.picture = *picture;
    pf_timeline_draw(image->lanes, &image->timeline, out);
}

void pf_append_timeline_image(struct pf_buffer *out, struct pf_lanes *lanes,
                              struct pf_timeline timeline, bool is_always_shown, size_t budget)
{
    struct timeline_image image = {lanes, timeline};
    pf_append_html_image(out, paint, &image, PF_REPORT_INCHES,
                         is_always_shown ? "alt=\"All lanes at a glance\" class=whole"
                                         : "alt=\"What each thread did, and when\"",
                         budget);
}

static void append_remarks(struct pf_buffer *out, const struct encoder *encoder)
{
    if (encoder->scale.zero == PF_ZERO_OF_FILE)
        pf_append_string(out, "<p class=remark>The files lie far apart in time, so each counts "
                              "from its own start.</p>\n");
    if (encoder->lanes_left_out)
        pf_append_format(
            out,
            "<p class=remark>The last %zu lanes are only in the picture; to zoom into them, put "
            "<code>pf-where</code> before <code>pf-report</code>.</p>\n",
            encoder->lanes_left_out);
    if (encoder->is_cut)
        pf_append_format(out, "<p class=remark>Calls deeper than %d levels are left out.</p>\n",
                         MOST_DEPTHS);
}

void pf_report_timeline(struct pf_report *report, size_t budget)
{
    struct pf_lanes *all = report->lanes;
    struct pf_buffer *out = &report->page.sections[PF_SECTION_TIMELINE];
    if (!all->shown_count)
        return;
    struct encoder encoder = {all, pf_timeline_scale(all, pf_all_lanes(all), PF_ZERO_THAT_FITS),
                              .lanes = pf_allocate(all->lanes.count, sizeof *encoder.lanes)};
    pf_append_string(out, "<figure class=timeline>\n");
    pf_append_timeline_image(out, all,
                             (struct pf_timeline){.subset = pf_all_lanes(all),
                                                  .scale = encoder.scale,
                                                  .has_legend = true},
                             all->shown_count > LANES_AT_A_GLANCE, 2 * PF_PICTURE_BYTES);
    budget -= PF_MIN(out->size, budget);
    size_t labels_size = choose_lanes(&encoder, budget / 4);
    budget -= PF_MIN(labels_size, budget);
    encoder.names_budget = budget / 3;
    double length = encoder.scale.range.to - encoder.scale.range.from;
    /* A good first guess spares passes. Later spans are summed already, by about half a pixel. */
    if (all->span_count > all->options.exact_spans)
        encoder.grain = length * fmax(0.5 / (double)all->options.columns,
                                      BYTES_PER_SUM * (double)encoder.rows / (double)(budget + 1));
    for (size_t size; (size = encode_bars(&encoder)) > budget && encoder.grain < 0x1p64;)
        encoder.grain =
            fmax(encoder.grain * fmax(1.5, (double)size / (double)budget), length / FINEST_SUMS);
    append_data(out, &encoder);
    pf_append_string(out, "</figure>\n");
    append_remarks(out, &encoder);

    for (size_t i = 0; i < all->lanes.count; i++) {
        free(encoder.lanes[i].sums);
        free(encoder.lanes[i].bars.bytes);
    }
    free(encoder.lanes);
    free(encoder.name_numbers.slots);
    free(encoder.names.bytes);
    free(encoder.scratch.bytes);
}
