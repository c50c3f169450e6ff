#include "draw/axis.h"

#include <ctype.h>
#include <math.h>

#include "formats/text/readable.h"

enum { DOTS_PER_TICK = 80, DOTS_PER_DIGIT = 11, DOTS_PER_Y_TICK = 40 };

/* The first of ..., 0.5, 1, 2, 5, 10... that reaches `least`. */
static double round_up(double least)
{
    double decade = pow(10, floor(log10(least)));
    return decade * (least <= decade ? 1 : least <= 2 * decade ? 2 : least <= 5 * decade ? 5 : 10);
}

double pf_round_step(double least)
{
    return round_up(fmax(least, 1));
}

/* `share` is its place along the axis, from 0 to 1. */
static void draw_tick(struct pf_canvas *canvas, struct pf_box plot, double share,
                      struct pf_slice label)
{
    double x = plot.x + fmin(floor(share * plot.width), plot.width - 1),
           bottom = plot.y + plot.height;
    pf_canvas_fill(canvas, (struct pf_box){x, plot.y, 1, plot.height}, PF_RULE);
    pf_canvas_fill(canvas, (struct pf_box){x, bottom, 1, PF_TICK + 1}, PF_INK);
    if (x + pf_canvas_measure(canvas, label) / 2 < plot.x + plot.width + 2 * PF_MARGIN)
        pf_canvas_text(canvas, label,
                       (struct pf_lettering){x, bottom + PF_TICK + 2 + PF_LINE_HEIGHT / 2.0,
                                             .anchor = PF_AT_MIDDLE});
}

static void draw_base(struct pf_canvas *canvas, struct pf_box plot, const char *caption)
{
    double bottom = plot.y + plot.height;
    pf_canvas_fill(canvas, (struct pf_box){plot.x, bottom, plot.width, 1}, PF_INK);
    pf_canvas_text(canvas, pf_slice_of(caption),
                   (struct pf_lettering){plot.x + plot.width / 2,
                                         bottom + PF_TICK + 5 + 1.5 * PF_LINE_HEIGHT, PF_AT_MIDDLE,
                                         .room = plot.width + 4 * PF_MARGIN});
}

/* Replaces `text` by the label of the nth tick. They are `step` apart, and count in `unit`. */
static struct pf_slice label_of(struct pf_buffer *text, int64_t nth, double step, double unit)
{
    text->size = 0;
    pf_append_format(text, "%.*f", (int)fmax(ceil(log10(unit / step) - 1e-9), 0),
                     (double)nth * step / unit);
    return pf_buffer_slice(text);
}

static void draw_ticks(struct pf_canvas *canvas, struct pf_box plot, struct pf_axis_limits range,
                       double step, double unit, const char *caption)
{
    struct pf_buffer text = {0};
    for (int64_t i = (int64_t)ceil(range.from / step); (double)i * step <= range.to; i++)
        draw_tick(canvas, plot, ((double)i * step - range.from) / (range.to - range.from),
                  label_of(&text, i, step, unit));
    draw_base(canvas, plot, caption);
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

void pf_append_quantity(struct pf_buffer *out, const struct pf_quantity *quantity, double number)
{
    if (quantity->is_time && fabs(number) < 1e30)
        pf_append_readable(out, pf_time((pf_int)round(number)));
    else if (quantity->unit)
        pf_append_with_unit(out, number, quantity->unit);
    else
        pf_append_format(out, number == round(number) ? "%.15g" : "%.6g", number);
}

/* Appends the quantity's name and the unit that suits the range, and returns the size of that unit.
 */
static double append_caption(struct pf_buffer *out, const struct pf_quantity *quantity,
                             struct pf_axis_limits range)
{
    double farthest = fmax(fabs(range.from), fabs(range.to));
    int power = (int)floor(log10(farthest / 2) / 3);
    pf_append_string(out, quantity->name);
    if (quantity->is_time) {
        pf_append_format(out, " (%s)", unit_for(farthest).name);
        return unit_for(farthest).ns;
    }
    if (quantity->unit && farthest >= 0.02 && power < PF_PREFIXES) {
        power = PF_MAX(power, 0);
        pf_append_format(out, " (%s%s)", pf_unit_prefix(power), quantity->unit);
    } else if (farthest >= 0.02 && farthest < 1e5) {
        power = 0;
    } else if (power >= 1 && power <= 3) {
        pf_append_format(out, " (%s)",
                         power == 1   ? "thousands"
                         : power == 2 ? "millions"
                                      : "billions");
    } else {
        pf_append_format(out, " (× 1e%d%s%s)", 3 * power, quantity->unit ? " " : "",
                         quantity->unit ? quantity->unit : "");
    }
    return pow(1000, power);
}

static double step_of(const struct pf_quantity *quantity, double least, double unit)
{
    double step = round_up(least / unit) * unit;
    return quantity->has_fractions ? step : fmax(step, 1);
}

void pf_draw_x_axis(struct pf_canvas *canvas, struct pf_box plot, struct pf_axis_limits range,
                    const struct pf_quantity *quantity)
{
    if (quantity->is_time) {
        pf_draw_time_axis(canvas, plot, range, quantity->name);
        return;
    }
    struct pf_buffer caption = {0};
    double unit = append_caption(&caption, quantity, range), length = range.to - range.from;
    double digits = 4 + log10(fmax(fabs(range.from), fabs(range.to)) / length);
    double least = length * fmax(DOTS_PER_TICK, digits * DOTS_PER_DIGIT) / plot.width;
    draw_ticks(canvas, plot, range, step_of(quantity, least, unit), unit,
               pf_buffer_string(&caption));
    free(caption.bytes);
}

void pf_draw_y_axis(struct pf_canvas *canvas, struct pf_box plot, struct pf_axis_limits range,
                    const struct pf_quantity *quantity)
{
    struct pf_buffer text = {0};
    double unit = append_caption(&text, quantity, range), length = range.to - range.from;
    double step = step_of(quantity, length * DOTS_PER_Y_TICK / plot.height, unit);
    pf_canvas_text(canvas, pf_buffer_slice(&text),
                   (struct pf_lettering){plot.x - PF_Y_AXIS_WIDTH + PF_LINE_HEIGHT / 2.0,
                                         plot.y + plot.height / 2, PF_AT_MIDDLE,
                                         plot.height + 4 * PF_MARGIN, .runs_upward = true});
    for (int64_t i = (int64_t)ceil(range.from / step); (double)i * step <= range.to; i++) {
        double y = plot.y + round((range.to - (double)i * step) / length * plot.height);
        pf_canvas_fill(canvas, (struct pf_box){plot.x, y, plot.width, 1}, i ? PF_RULE : PF_INK);
        pf_canvas_text(canvas, label_of(&text, i, step, unit),
                       (struct pf_lettering){plot.x - PF_TICK - 2, y, .anchor = PF_AT_END});
    }
    free(text.bytes);
}

/* Sizes tend to be powers of two, so those get the ticks. */
void pf_draw_log_axis(struct pf_canvas *canvas, struct pf_box plot, struct pf_axis_limits range,
                      const struct pf_quantity *quantity, double zero_width)
{
    struct pf_buffer text = {0};
    bool is_size = quantity->unit && strcmp(quantity->unit, "B") == 0 && !quantity->has_fractions;
    double length = range.to - range.from, power = is_size ? 1 : log2(10);
    double step = power * ceil(length * 0.8 * DOTS_PER_TICK / plot.width / power);
    if (zero_width > 0)
        draw_tick(canvas, plot, zero_width / 2 / length, pf_slice_of("0"));
    for (int i = (int)ceil((range.from + 4 * zero_width) / step); i * step <= range.to; i++) {
        int bits = (int)(i * step), prefix = PF_MIN(bits / 10, PF_PREFIXES - 1);
        text.size = 0;
        if (is_size && bits >= 10)
            pf_append_format(&text, "%g %ciB", exp2(bits - 10 * prefix),
                             toupper(*pf_unit_prefix(prefix)));
        else
            pf_append_quantity(&text, quantity,
                               is_size ? exp2(bits) : pow(10, round(i * step / power)));
        draw_tick(canvas, plot, (i * step - range.from) / length, pf_buffer_slice(&text));
    }
    draw_base(canvas, plot, quantity->name);
    free(text.bytes);
}
