#include <inttypes.h>

#include "base/units.h"
#include "cli/picture.h"
#include "draw/timeline.h"

static struct pf_timeline timeline;
static struct pf_lanes_options options = {.expand = 1};
static struct pf_lanes *lanes;
static struct pf_messages messages;
static const char *zero;
static bool per_rank, no_legend, is_verbose;

static void set_limit(const struct pf_option *option, const char *text)
{
    if (!pf_parse_duration(pf_slice_of(text), PF_MILLISECOND, &options.limit) || options.limit < 0)
        pf_reject(option, text, "milliseconds, or a time with its unit, such as 2s");
}

static void begin(struct pf_run *run)
{
    if (per_rank && !run->output_path)
        pf_misuse("--per-rank writes PREFIX<rank>.png: add -o PREFIX");
    if (per_rank && !pf_picture_format_of(run->output_path, &timeline.picture.format))
        pf_picture_check(&timeline.picture);
    else
        pf_run_picture(run, &timeline.picture);
    if (options.expand > PF_EXPAND_LIMIT)
        pf_misuse("--expand takes at most %d", PF_EXPAND_LIMIT);
    if (options.colour && strcmp(options.colour, "name") == 0)
        options.colour = NULL;
    options.columns = pf_timeline_columns(&timeline.picture);
    options.spill = run->spill;
    lanes = pf_lanes_new(&options);
    run->into = &lanes->input;
    if (messages.draws_lines || messages.shades_waits) {
        messages.lanes = lanes;
        pf_messages_start(&messages);
        timeline.messages = &messages;
        run->into = &messages.input;
    }
    run->relies_on = 0; /* un-nested traces are refused anyway, and steps state nothing late */
}

static void describe(void)
{
    struct pf_buffer length = {0};
    pf_append_duration(&length, (pf_int)(timeline.scale.range.to - timeline.scale.range.from));
    pf_note("%" PRIu64 " spans; the time axis covers %s", lanes->span_count,
            pf_buffer_string(&length));
    free(length.bytes);
    for (size_t i = 0; i < lanes->names.list.count; i++) {
        const struct pf_name *name = &lanes->names.list.items[i];
        pf_note("#%06x %.*s", name->colour & PF_PAPER, PF_SHOW(pf_text_slice(name->text)));
    }
}

static void write_picture(const char *path)
{
    struct pf_sink *sink = pf_sink_open(path, false);
    pf_timeline_draw(lanes, &timeline, &sink->buffer);
    pf_sink_close(sink);
    if (is_verbose)
        pf_note("wrote %s", path);
}

/* The rank goes before the prefix's own ending, if it has one. */
static void write_each_rank(const char *prefix)
{
    enum pf_picture_format format;
    const char *ending = pf_picture_format_of(prefix, &format) ? strrchr(prefix, '.') : NULL;
    int stem = (int)(ending ? (size_t)(ending - prefix) : strlen(prefix));
    const char *given_title = timeline.picture.title;
    struct pf_buffer path = {0}, title = {0};
    pf_lanes_sort_by_rank(lanes);
    for (struct pf_lane_subset rest = pf_all_lanes(lanes); rest.begin < rest.end;) {
        timeline.subset = pf_take_next_rank(&rest);
        int64_t rank = timeline.subset.begin->rank;
        path.size = title.size = 0;
        pf_append_format(&path, "%.*s%" PRId64 "%s", stem, prefix, rank, ending ? ending : ".png");
        pf_append_format(&title, "%s%s %" PRId64, given_title ? given_title : "",
                         given_title ? ", rank" : "Rank", rank);
        timeline.picture.title = pf_buffer_string(&title);
        write_picture(pf_buffer_string(&path));
    }
    free(path.bytes);
    free(title.bytes);
}

static void end(struct pf_run *run)
{
    if (!lanes->shown_count)
        pf_fail("the input has no spans to draw");
    enum pf_zero wanted = !zero                      ? PF_ZERO_THAT_FITS
                          : strcmp(zero, "run") == 0 ? PF_ZERO_OF_RUN
                                                     : PF_ZERO_OF_FILE;
    timeline.has_legend = !no_legend;
    timeline.subset = pf_all_lanes(lanes);
    timeline.scale = pf_timeline_scale(lanes, timeline.subset, wanted);
    if (!zero && timeline.scale.zero == PF_ZERO_OF_FILE)
        pf_note("the files lie far apart in time, so each is drawn from its own start; "
                "--zero run keeps their clock");
    if (is_verbose)
        describe();
    if (per_rank)
        write_each_rank(run->output_path);
    else
        write_picture(run->output_path);
    if (timeline.messages)
        pf_messages_release(&messages);
    pf_lanes_free(lanes);
}

static const struct pf_option option_table[] = {
    {0, "per-rank", NULL, pf_set_flag, &per_rank,
     "take -o as a prefix, and write PREFIX<rank>.png for each rank, all on one time range"},
    {'l', "limit", "TIME", set_limit, NULL,
     "the length of the time axis; a bare number is milliseconds (all of the time)"},
    {'e', "expand", "N", pf_set_count, &options.expand,
     "give each thread N strips, which its spans take in turn (1)"},
    {0, "zero", "run|file", pf_set_string, &zero,
     "count time from the start of the run or of each file (the run, unless files lie far apart)"},
    {0, "colour", "FIELD", pf_set_string, &options.colour,
     "colour spans by this field, such as class (name)"},
    {0, "messages", NULL, pf_set_flag, &messages.draws_lines,
     "after pf-link, draw a line from each send to its receive"},
    {0, "waits", NULL, pf_set_flag, &messages.shades_waits,
     "after pf-link, shade the part of each call that waits for another rank"},
    {0, "nolegend", NULL, pf_set_flag, &no_legend, "leave out the legend"},
    PF_PICTURE_OPTIONS(&timeline.picture, "16", "what the lanes need"),
    {'v', "verbose", NULL, pf_set_flag, &is_verbose,
     "tell the time range, each name's colour and each file written"},
    {0},
};

int main(int argc, char **argv)
{
    static const struct pf_tool tool = {
        .name = "pf-timeline",
        .summary = "draw what each thread did, and when",
        .about = "Draws a lane for each thread, with nested spans stacked by depth, as PNG, SVG or "
                 "PDF by the name given to -o. A name has the same colour in every picture. Spans "
                 "finer than a pixel are summed: their colours share the lane's height, and are "
                 "the paler the more of the time was idle.\n\n"
                 "Traces need pf-nest in front. SWIFT's task dumps do not, and get dashed lines at "
                 "the bounds of the step.",
        .example = "pf-parse run/ | pf-nest | pf-timeline -o run.png\n"
                   "pf-parse thread_info_MPI-step2.dat | pf-timeline --per-rank -o step2-rank",
        .options = option_table,
        .output = PF_DOCUMENT,
        .spills = true,
        .begin = begin,
        .end = end,
    };
    return pf_main(&tool, argc, argv);
}
