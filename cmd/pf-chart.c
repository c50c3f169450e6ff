#include "calls/clip.h"
#include "cli/picture.h"
#include "draw/chart.h"

static struct pf_picture picture;
static struct pf_series_options options;
static struct pf_series_set *set;
static const char *style, *histogram;

static void begin(struct pf_run *run)
{
    pf_run_picture(run, &picture);
    if (histogram ? options.x || options.y || style || options.is_rate : !options.y)
        pf_misuse("give either -y and perhaps -x, or --histogram; see --help");
    options.x = histogram ? histogram : options.x ? options.x : "ts";
    bool has_bars = style ? strcmp(style, "bars") == 0 : strcmp(options.x, PF_BIN) == 0;
    options.style = histogram ? PF_HISTOGRAM : has_bars ? PF_BARS : PF_LINES;
    if (options.is_rate && !has_bars)
        pf_misuse("--rate needs bars of bins: put pf-clip --every in front, and give -x bin");
    options.spill = run->spill;
    set = pf_series_set_new(&options);
    run->into = &set->input;
    run->relies_on = pf_series_set_relies_on(set);
}

static void end(struct pf_run *run)
{
    struct pf_sink *sink = pf_sink_open(run->output_path, false);
    pf_chart_draw(set, &picture, &sink->buffer);
    pf_sink_close(sink);
    pf_series_set_free(set);
}

static const struct pf_option option_table[] = {
    {'x', "across", "FIELD", pf_set_string_once, &options.x,
     "the field on the horizontal axis (ts)"},
    {'y', "up", "FIELD", pf_set_string_once, &options.y, "the field on the vertical axis"},
    {0, "histogram", "FIELD", pf_set_string_once, &histogram,
     "draw how often each value of a field occurs"},
    {0, "by", "FIELD", pf_set_string_once, &options.by,
     "a line, or a layer of the bars, for each value of this field"},
    {0, "style", "lines|bars", pf_set_string, &style,
     "join the points, or stack the sum of y at each x (bars if x is bin, else lines)"},
    {0, "rate", NULL, pf_set_flag, &options.is_rate, "divide each bar by the seconds in its bin"},
    {0, "unit", "UNIT", pf_set_string, &options.unit,
     "the unit of y, or of the histogram's field, such as B or W (that of a time, bytes or "
     "bandwidth)"},
    PF_PICTURE_OPTIONS(&picture, "10", "about 4.5"),
    {0},
};

int main(int argc, char **argv)
{
    static const struct pf_tool tool = {
        .name = "pf-chart",
        .summary = "draw lines, stacked bars or a histogram of any field",
        .about =
            "Draws a point for each row or event that has both fields, as PNG, SVG or PDF by the "
            "name given to -o. The input may be of any size and in any order, and no peak is "
            "lost: the greatest is stated above the plot.\n\n"
            "The line of a counter or an instant keeps its level until the next. Bars add up "
            "what has one x, which may be text. A histogram is logarithmic where its values "
            "span a factor of 100.",
        .example = "pf-parse run/ | pf-nest | pf-clip --every 1s | pf-chart -x bin -y self --by "
                   "class -o time.png\n"
                   "pf-parse run/ | pf-chart --histogram bytes --by name -o sizes.pdf",
        .options = option_table,
        .output = PF_DOCUMENT,
        .spills = true,
        .begin = begin,
        .end = end,
    };
    return pf_main(&tool, argc, argv);
}
