#include "draw/raster.h"

#include <math.h>

enum { MOST_SHARES = 24 };

/* So that a lone span shows, however short it is. */
#define LEAST_OPACITY 0.3F
#define LEAST_AMOUNT 1e-6

#define IN_USE (UINT32_C(1) << 24)

struct share {
    pf_colour colour; /* with IN_USE */
    float amount;
};

/* Colours with their channels multiplied by their amounts, so that they add. */
struct blend {
    float channels[3], amount;
};

/* A column keeps apart as many colours as it has pixels. Those that come later are blended. */
struct pf_band {
    size_t height, claims, shares_per_column;
    struct share *shares;
    struct blend *blends; /* NULL until the band is painted */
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

static struct blend blend_of(pf_colour colour, float amount)
{
    struct blend blend = {.amount = amount};
    for (int i = 0; i < 3; i++)
        blend.channels[i] = amount * (float)pf_colour_channel(colour, i);
    return blend;
}

static void add_blend(struct blend *sum, struct blend more, float factor)
{
    for (int i = 0; i < 3; i++)
        sum->channels[i] += factor * more.channels[i];
    sum->amount += factor * more.amount;
}

static void add_to_column(struct pf_band *band, size_t column, pf_colour colour, float amount)
{
    struct share *shares = band->shares + column * band->shares_per_column;
    for (size_t i = 0; i < band->shares_per_column; i++) {
        if (shares[i].colour == (colour | IN_USE) || !shares[i].colour) {
            shares[i] = (struct share){colour | IN_USE, shares[i].amount + amount};
            return;
        }
    }
    add_blend(&band->blends[column], blend_of(colour, 1), amount);
}

void pf_raster_paint(struct pf_raster *raster, size_t top, double from, double to, double amount,
                     pf_colour colour)
{
    struct pf_band *band = &raster->bands[top];
    if (to < 0 || from >= (double)raster->width)
        return;
    if (!band->blends) {
        band->blends = pf_allocate(raster->width, sizeof *band->blends);
        band->shares =
            pf_allocate(raster->width * band->shares_per_column + 1, sizeof *band->shares);
        raster->has_paint = true;
    }
    size_t column = from > 0 ? (size_t)from : 0;
    if (from >= 0 && to <= (double)column + 1) {
        add_to_column(band, column, colour, (float)(amount ? amount : LEAST_AMOUNT));
        return;
    }
    double density = amount / (to - from);
    for (; column < raster->width && (double)column < to; column++) {
        double part = PF_MIN(to, (double)column + 1) - PF_MAX(from, (double)column);
        add_to_column(band, column, colour, (float)(density * part));
    }
}

/* The column's colours, each as a blend. They are sorted, so that neighbours line up. */
static size_t list_layers(const struct pf_band *band, size_t column, struct blend *layers)
{
    const struct share *shares = band->shares + column * band->shares_per_column;
    struct share sorted[MOST_SHARES];
    size_t count = 0;
    for (size_t i = 0; i < band->shares_per_column && shares[i].colour; i++) {
        if (shares[i].amount <= 0)
            continue;
        size_t place = count++;
        for (; place && sorted[place - 1].colour > shares[i].colour; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = shares[i];
    }
    for (size_t i = 0; i < count; i++)
        layers[i] = blend_of(sorted[i].colour, sorted[i].amount);
    if (band->blends[column].amount > 0)
        layers[count++] = band->blends[column];
    return count;
}

static uint32_t pixel_of(struct blend blend, float opacity)
{
    uint32_t pixel = (uint32_t)(255 * opacity + 0.5F);
    for (int i = 0; i < 3; i++) {
        float level = blend.channels[i] / blend.amount;
        pixel = pixel << 8 | (uint32_t)(PF_MIN(PF_MAX(level, 0), 255) * opacity + 0.5F);
    }
    return pixel;
}

static void shade_column(const struct pf_band *band, size_t column, uint32_t *pixel, size_t stride)
{
    struct blend layers[MOST_SHARES + 1];
    size_t count = list_layers(band, column, layers), layer = 0;
    if (!count)
        return;
    float busy = 0;
    for (size_t i = 0; i < count; i++)
        busy += layers[i].amount;
    float opacity = PF_MIN(LEAST_OPACITY + (1 - LEAST_OPACITY) * busy / (float)band->claims, 1);

    float left = layers[0].amount;
    for (size_t y = 0; y < band->height; y++, pixel += stride) {
        struct blend blend = {0};
        float wanted = busy / (float)band->height;
        while (left < wanted && layer + 1 < count) {
            add_blend(&blend, layers[layer], left / layers[layer].amount);
            wanted -= left;
            left = layers[++layer].amount;
        }
        add_blend(&blend, layers[layer], wanted / layers[layer].amount);
        left -= wanted;
        *pixel = pixel_of(blend, opacity);
    }
}

void pf_raster_finish(struct pf_raster *raster, struct pf_canvas *canvas, struct pf_box box)
{
    struct pf_image image = {pf_allocate(raster->width * raster->height, sizeof *image.pixels),
                             raster->width, raster->height};
    for (size_t top = 0; top < raster->height; top++) {
        struct pf_band *band = &raster->bands[top];
        for (size_t column = 0; band->blends && column < raster->width; column++)
            shade_column(band, column, image.pixels + top * image.width + column, image.width);
        free(band->shares);
        free(band->blends);
    }
    if (raster->has_paint)
        pf_canvas_image(canvas, box, image);
    free(image.pixels);
    free(raster->bands);
}
