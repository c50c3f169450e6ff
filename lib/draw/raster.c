#include "draw/raster.h"

enum { MOST_SHARES = 24, OPACITY_STEPS = 16 /* more would only swell the file */ };

/* So that a lone span shows, however short it is. */
enum { LEAST_OPACITY = 90 };
#define LEAST_AMOUNT 1e-6

#define IN_USE (UINT32_C(1) << 31)

struct share {
    pf_colour colour; /* with IN_USE */
    float amount;
};

/* Colours that add up: three channels, each multiplied by the amount, and then that amount. */
typedef float blend __attribute__((vector_size(4 * sizeof(float)), aligned(sizeof(float))));

enum { AMOUNT = 3 };

/* A column keeps apart as many colours as it has pixels. Those that come later are blended. */
struct pf_band {
    size_t height, claims, shares_per_column;
    struct share *shares;
    blend *blends; /* NULL until the band is painted */
};

struct pf_raster pf_raster_new(size_t width, size_t height)
{
    return (struct pf_raster){width, height, pf_allocate(height, sizeof(struct pf_band)), false};
}

void pf_raster_claim(struct pf_raster *raster, size_t top, size_t height)
{
    struct pf_band *band = &raster->bands[top];
    band->height = PF_MIN(height, raster->height - top);
    band->shares_per_column = PF_MIN(band->height - 1, MOST_SHARES);
    band->claims++;
}

static void add_share(struct pf_band *band, size_t column, pf_colour colour, blend more)
{
    struct share *shares = band->shares + column * band->shares_per_column;
    for (size_t i = 0; i < band->shares_per_column; i++) {
        if (shares[i].colour == (colour | IN_USE) || !shares[i].colour) {
            shares[i] = (struct share){colour | IN_USE, shares[i].amount + more[AMOUNT]};
            return;
        }
    }
    band->blends[column] += more;
}

/* Adds `amount` to each column from `first` up to `end`. */
PF_INLINE void add(struct pf_band *band, size_t first, size_t end, pf_colour colour, double amount)
{
    blend more = (blend){(float)pf_colour_channel(colour, 0), (float)pf_colour_channel(colour, 1),
                         (float)pf_colour_channel(colour, 2), 1} *
                 (float)amount;
    if (band->shares_per_column)
        for (size_t column = first; column < end; column++)
            add_share(band, column, colour, more);
    else
        for (blend *sum = band->blends + first, *stop = band->blends + end; sum < stop; sum++)
            *sum += more;
}

void pf_raster_paint(struct pf_raster *raster, size_t top, double from, double to, double amount,
                     pf_colour colour)
{
    struct pf_band *band = &raster->bands[top];
    if (from > (double)raster->width || (from == (double)raster->width && to > from))
        return;
    if (!band->blends) {
        band->blends = pf_allocate(raster->width, sizeof *band->blends);
        band->shares =
            pf_allocate(raster->width * band->shares_per_column + 1, sizeof *band->shares);
        raster->has_paint = true;
    }
    double right = PF_MIN(to, (double)raster->width);
    size_t last = PF_MIN((size_t)right, raster->width - 1), first = PF_MIN((size_t)from, last);
    if (to <= (double)first + 1) {
        add(band, first, first + 1, colour, amount != 0 ? amount : LEAST_AMOUNT);
        return;
    }
    double density = amount / (to - from);
    add(band, first, first + 1, colour, density * ((double)first + 1 - from));
    add(band, first + 1, last, colour, density);
    if (last > first)
        add(band, last, last + 1, colour, density * (right - (double)last));
}

static pf_colour colour_of(blend sum)
{
    pf_colour colour = 0;
    for (int i = 0; i < 3; i++) {
        float level = sum[i] / sum[AMOUNT] + 0.5F;
        colour = colour << 8 | (pf_colour)PF_MIN(PF_MAX(level, 0), 255);
    }
    return colour;
}

/* The column's colours. They are sorted, so that neighbours line up. */
static size_t list_layers(const struct pf_band *band, size_t column, struct share *layers)
{
    const struct share *shares = band->shares + column * band->shares_per_column;
    size_t count = 0;
    for (size_t i = 0; i < band->shares_per_column && shares[i].colour; i++) {
        if (shares[i].amount <= 0)
            continue;
        size_t place = count++;
        for (; place && layers[place - 1].colour > shares[i].colour; place--)
            layers[place] = layers[place - 1];
        layers[place] = shares[i];
    }
    blend rest = band->blends[column];
    if (rest[AMOUNT] > 0)
        layers[count++] = (struct share){colour_of(rest), rest[AMOUNT]};
    return count;
}

static uint32_t pixel_of(pf_colour colour, uint32_t opacity)
{
    uint32_t pixel = opacity;
    for (int i = 0; i < 3; i++)
        pixel = pixel << 8 | pf_colour_channel(colour, i) * opacity / 255;
    return pixel;
}

/* `pitch` is that of hatching, in pixels. */
static void shade_column(const struct pf_raster *raster, size_t top, size_t column, size_t pitch,
                         uint32_t *pixels)
{
    const struct pf_band *band = &raster->bands[top];
    struct share layers[MOST_SHARES + 1];
    size_t count = list_layers(band, column, layers);
    float busy = 0;
    for (size_t i = 0; i < count; i++)
        busy += layers[i].amount;
    uint32_t step = (uint32_t)(OPACITY_STEPS * PF_MIN(busy / (float)band->claims, 1) + 0.5F);
    uint32_t opacity = LEAST_OPACITY + (255 - LEAST_OPACITY) * step / OPACITY_STEPS;

    /* Each pixel has one colour. Rounding differs by column, so that small shares get theirs. */
    float bottom = (float)(column * 5 % 8) / 8 + 1.0F / 16;
    for (size_t i = 0, y = 0; i < count; i++) {
        pf_colour colour = layers[i].colour;
        uint32_t pixel = pixel_of(colour, opacity);
        bottom += layers[i].amount / busy * (float)band->height;
        for (size_t end = PF_MIN((size_t)bottom, band->height); y < end; y++)
            pixels[(top + y) * raster->width + column] =
                colour & PF_HATCHED && (top + y + column + 2) % pitch < pitch / 3
                    ? pixel_of(pf_colour_of_hatching(colour), opacity)
                    : pixel;
    }
}

void pf_raster_finish(struct pf_raster *raster, struct pf_canvas *canvas, struct pf_box box)
{
    struct pf_image image = {pf_allocate(raster->width * raster->height, sizeof *image.pixels),
                             raster->width, raster->height};
    size_t pitch = (size_t)PF_MAX(PF_HATCH_PITCH * (double)raster->width / box.width + 0.5, 3);
    for (size_t top = 0; top < raster->height; top++) {
        struct pf_band *band = &raster->bands[top];
        for (size_t column = 0; band->blends && column < raster->width; column++)
            shade_column(raster, top, column, pitch, image.pixels);
        free(band->shares);
        free(band->blends);
    }
    if (raster->has_paint)
        pf_canvas_image(canvas, box, image);
    free(image.pixels);
    free(raster->bands);
}
