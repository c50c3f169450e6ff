#include "draw/shading.h"

#include <float.h>
#include <math.h>

#include "base/units.h"
#include "draw/axis.h"

enum { MOST_DIVERGING_DECADES = 8, GAP = 16, BAR = 16, TICK_PITCH = 26 };

/* A sum may have overflowed. */
static double power_of(double number)
{
    return log10(fmin(fabs(number), DBL_MAX));
}

void pf_shading_fit(struct pf_shading *shading, const double *numbers, size_t count, bool diverges)
{
    double least = DBL_MAX, greatest = 0;
    for (size_t i = 0; i < count; i++) {
        if (fabs(numbers[i]) > 0) {
            least = PF_MIN(least, fabs(numbers[i]));
            greatest = PF_MAX(greatest, fabs(numbers[i]));
            diverges |= numbers[i] < 0;
        }
    }
    *shading = (struct pf_shading){.diverges = diverges, .is_empty = greatest == 0};
    if (greatest > 0) {
        shading->low = power_of(least);
        shading->high = power_of(greatest);
    }
    if (diverges)
        shading->low = floor(fmax(shading->low, shading->high - MOST_DIVERGING_DECADES));
    else if (shading->high - shading->low < 0.002)
        shading->low = shading->high - 1;
    for (int i = 0; i <= PF_SHADES; i++)
        shading->shades[i] = diverges ? pf_colour_of_change(2.0 * i / PF_SHADES - 1)
                                      : pf_colour_of_size(1.0 * i / PF_SHADES);
}

/* From 0 at the foot of the bar to 1 at its head. The linear part is as long as a decade. */
static double place_of(const struct pf_shading *shading, double number)
{
    double decades = power_of(number) - shading->low, length = shading->high - shading->low;
    if (!shading->diverges)
        return decades / length;
    return 0.5 + copysign(decades < 0 ? pow(10, decades) : 1 + decades, number) / (1 + length) / 2;
}

size_t pf_shade_number(const struct pf_shading *shading, double number)
{
    return (size_t)lround(fmin(fmax(place_of(shading, number), 0), 1) * PF_SHADES);
}

pf_colour pf_shade_of(const struct pf_shading *shading, double number)
{
    return fabs(number) > 0 ? shading->shades[pf_shade_number(shading, number)] : PF_PAPER;
}

/* "2×10⁶" for what is long in plain digits. */
static void append_power(struct pf_buffer *text, double digit, int power)
{
    static const char *const raised[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    if (digit != 1)
        pf_append_format(text, "%g×", digit);
    pf_append_string(text, power < 0 ? "10⁻" : "10");
    for (int place = 100; place; place /= 10)
        if (abs(power) >= place)
            pf_append_string(text, raised[abs(power) / place % 10]);
}

struct colour_bar {
    struct pf_canvas *canvas;
    const struct pf_shading *shading;
    struct pf_box box;
    bool of_times;
    double label_width; /* of the widest so far */
};

/* Marks digit × 10^power, if the bar reaches that far. Returns whether it does. */
static bool draw_tick(struct colour_bar *bar, double digit, int power)
{
    double number = digit * pow(10, power), place = place_of(bar->shading, number);
    if (place < -1e-9 || place > 1 + 1e-9)
        return false;
    struct pf_buffer text = {0};
    pf_append_string(&text, digit < 0 ? "−" : digit > 0 && bar->shading->diverges ? "+" : "");
    if (bar->of_times && fabs(number) >= 1)
        pf_append_duration(&text, (pf_int)round(fabs(number)));
    else if (digit == 0 || (power >= -2 && power <= 2))
        pf_append_format(&text, "%g", fabs(number));
    else
        append_power(&text, fabs(digit), power);
    double x = bar->box.x + BAR, y = round(bar->box.y + (1 - place) * (bar->box.height - 1));
    pf_canvas_fill(bar->canvas, (struct pf_box){x, y, PF_TICK + 1, 1}, PF_INK);
    pf_canvas_text(bar->canvas, pf_buffer_slice(&text),
                   (struct pf_lettering){.x = x + PF_TICK + 4, .y = y});
    bar->label_width =
        fmax(bar->label_width, pf_canvas_measure(bar->canvas, pf_buffer_slice(&text)));
    free(text.bytes);
    return true;
}

/* For a range too narrow to hold round multiples of a power of ten. */
static void draw_even_ticks(struct colour_bar *bar)
{
    int power = (int)floor(bar->shading->low);
    double from = pow(10, bar->shading->low - power), to = pow(10, bar->shading->high - power);
    double step = pf_round_step(1000 * (to - from) * 1.5 * TICK_PITCH / bar->box.height) / 1000;
    for (int i = (int)floor(from / step); i * step <= to + step; i++)
        if (i)
            draw_tick(bar, i * step < 10 ? i * step : i * step / 10, power + (i * step >= 10));
}

static void draw_ticks(struct colour_bar *bar)
{
    static const int digits[] = {1, 2, 5};
    const struct pf_shading *shading = bar->shading;
    double decades = shading->high - shading->low;
    if (!shading->diverges && decades < 0.9) {
        draw_even_ticks(bar);
        return;
    }
    double per_decade = bar->box.height / (shading->diverges ? 2 * (1 + decades) : decades);
    size_t digit_count = !shading->diverges && decades < 2.5 && per_decade > 3 * TICK_PITCH ? 3 : 1;
    int stride = (int)ceil(TICK_PITCH / per_decade);
    for (int power = (int)floor(shading->high); power >= shading->low - !shading->diverges;
         power -= stride) {
        if (shading->diverges && (1 + power - shading->low) * per_decade < PF_LINE_HEIGHT)
            break;
        for (size_t i = 0; i < digit_count; i++)
            if (draw_tick(bar, digits[i], power) && shading->diverges)
                draw_tick(bar, -digits[i], power);
    }
    if (shading->diverges)
        draw_tick(bar, 0, 0);
}

void pf_draw_colour_bar(struct pf_canvas *canvas, const struct pf_shading *shading,
                        struct pf_box plot, bool of_times, struct pf_slice caption)
{
    double right = plot.x + plot.width;
    struct colour_bar bar = {canvas, shading, {right + GAP, plot.y, BAR, plot.height}, of_times, 0};
    uint32_t pixels[PF_SHADES + 1];
    for (int i = 0; i <= PF_SHADES; i++)
        pixels[i] = PF_OPAQUE | shading->shades[PF_SHADES - i];
    pf_canvas_image(canvas, bar.box, (struct pf_image){pixels, 1, PF_SHADES + 1});
    pf_canvas_frame(canvas, bar.box, PF_INK);
    if (!shading->is_empty)
        draw_ticks(&bar);
    double x =
        fmin(bar.box.x + BAR + bar.label_width + 1.5 * PF_LINE_HEIGHT, right + PF_COLOUR_BAR_WIDTH);
    pf_canvas_text(canvas, caption,
                   (struct pf_lettering){x, plot.y + plot.height / 2, PF_AT_MIDDLE,
                                         .room = plot.height, .runs_upward = true});
}
