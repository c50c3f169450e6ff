#include "draw/axis.h"

#include <math.h>

enum { DOTS_PER_TICK = 80, DOTS_PER_DIGIT = 11 };

double pf_round_step(double least)
{
    double decade = pow(10, floor(log10(fmax(least, 1))));
    return decade * (least <= decade ? 1 : least <= 2 * decade ? 2 : least <= 5 * decade ? 5 : 10);
}

/* Ticks are `step` apart, and their labels count in `unit`. */
static void draw_ticks(struct pf_canvas *canvas, struct pf_box plot, struct pf_axis_limits range,
                       double step, double unit, const char *caption)
{
    struct pf_buffer text = {0};
    int decimals = (int)fmax(ceil(log10(unit / step) - 1e-9), 0);
    double bottom = plot.y + plot.height, line = bottom + PF_TICK + 2 + PF_LINE_HEIGHT / 2.0;
    for (int64_t i = (int64_t)ceil(range.from / step); (double)i * step <= range.to; i++) {
        double share = ((double)i * step - range.from) / (range.to - range.from);
        double x = plot.x + fmin(floor(share * plot.width), plot.width - 1);
        pf_canvas_fill(canvas, (struct pf_box){x, plot.y, 1, plot.height}, PF_RULE);
        pf_canvas_fill(canvas, (struct pf_box){x, bottom, 1, PF_TICK + 1}, PF_INK);
        text.size = 0;
        pf_append_format(&text, "%.*f", decimals, (double)i * step / unit);
        if (x + pf_canvas_measure(canvas, pf_buffer_slice(&text)) / 2 <
            plot.x + plot.width + 2 * PF_MARGIN)
            pf_canvas_text(canvas, pf_buffer_slice(&text),
                           (struct pf_lettering){x, line, .anchor = PF_AT_MIDDLE});
    }
    pf_canvas_fill(canvas, (struct pf_box){plot.x, bottom, plot.width, 1}, PF_INK);
    pf_canvas_text(canvas, pf_slice_of(caption),
                   (struct pf_lettering){plot.x + plot.width / 2, line + PF_LINE_HEIGHT + 3,
                                         PF_AT_MIDDLE, .room = plot.width + 4 * PF_MARGIN});
    free(text.bytes);
}

void pf_draw_axis(struct pf_canvas *canvas, struct pf_box plot, struct pf_axis_limits range,
                  const char *caption)
{
    double step = pf_round_step((range.to - range.from) * DOTS_PER_TICK / plot.width);
    draw_ticks(canvas, plot, range, step, 1, caption);
}

struct time_unit {
    const char *name;
    double ns, from; /* it suits times from this many of it */
};

static struct time_unit unit_for(double ns)
{
    static const struct time_unit units[] = {{"h", 3.6e12, 5}, {"min", 6e10, 30}, {"s", 1e9, 2},
                                             {"ms", 1e6, 2},   {"µs", 1e3, 2},    {"ns", 1, 0}};
    const struct time_unit *unit = units;
    while (ns < unit->from * unit->ns)
        unit++;
    return *unit;
}

void pf_draw_time_axis(struct pf_canvas *canvas, struct pf_box plot, struct pf_axis_limits range,
                       const char *caption)
{
    double length = range.to - range.from, farthest = fmax(fabs(range.from), fabs(range.to));
    /* A narrow window far from zero needs long numbers, and seconds at most. */
    double digits = 4 + log10(farthest / length);
    struct time_unit unit = unit_for(digits > 5 ? fmin(farthest, 2e9) : farthest);
    double least_ns = length * fmax(DOTS_PER_TICK, digits * DOTS_PER_DIGIT) / plot.width;
    double grain = fmax(unit.ns / 1e9, 1); /* makes steps round in minutes and hours too */
    struct pf_buffer text = {0};
    pf_append_format(&text, "%s (%s)", caption, unit.name);
    draw_ticks(canvas, plot, range, pf_round_step(least_ns / grain) * grain, unit.ns,
               pf_buffer_string(&text));
    free(text.bytes);
}
