#include "draw/colour.h"

#include <math.h>

#include "base/hash.h"
#include "formats/palette.h"

enum { WAITING_GREY = 0x8c8c8c };

static double cube(double number)
{
    return number * number * number;
}

/* Björn Ottosson's Oklab, in which equal steps look equal, to linear sRGB. False if the screen
 * has no such colour. */
static bool to_linear(double lightness, double a, double b, double linear[3])
{
    double l = cube(lightness + 0.3963377774 * a + 0.2158037573 * b);
    double m = cube(lightness - 0.1055613458 * a - 0.0638541728 * b);
    double s = cube(lightness - 0.0894841775 * a - 1.2914855480 * b);
    linear[0] = 4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s;
    linear[1] = -1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s;
    linear[2] = -0.0041960863 * l - 0.7034186147 * m + 1.7076147010 * s;
    for (int i = 0; i < 3; i++)
        if (linear[i] < 0 || linear[i] > 1)
            return false;
    return true;
}

/* `lightness` is strictly between 0 and 1. Chroma gives way where the screen cannot show it. */
static pf_colour mix(double lightness, double chroma, double hue_degrees)
{
    double linear[3], hue = hue_degrees * M_PI / 180;
    double a = chroma * cos(hue), b = chroma * sin(hue);
    while (!to_linear(lightness, a, b, linear)) {
        a *= 0.95;
        b *= 0.95;
    }
    pf_colour colour = 0;
    for (int i = 0; i < 3; i++) {
        double level =
            linear[i] <= 0.0031308 ? 12.92 * linear[i] : 1.055 * pow(linear[i], 1 / 2.4) - 0.055;
        colour = colour << 8 | (pf_colour)lround(255 * level);
    }
    return colour;
}

pf_colour pf_colour_of_name(const struct pf_text *name)
{
    pf_colour chosen = pf_text_is(name, PF_WAITING) ? WAITING_GREY : pf_palette_find(name);
    if (chosen)
        return chosen;
    uint64_t bits = pf_hash_mix(name->atom.hash, 0);
    double hue = (double)(bits & 0xffff) / 0x10000 * 360;
    double light = (double)(bits >> 16 & 0xff) / 0xff, vivid = (double)(bits >> 24 & 0xff) / 0xff;
    /* Dark yellow is mud, so the hues near it start lighter. */
    double darkest = 0.50 + 0.18 * pow(fmax(cos((hue - 100) * M_PI / 180), 0), 2);
    return mix(darkest + (0.87 - darkest) * light, 0.08 + 0.09 * vivid, hue);
}

/* Each hue is far from the one before, and the second round of them is lighter. */
pf_colour pf_distinct_colour(size_t number)
{
    static const double hues[] = {255, 55, 150, 15, 305, 200},
                        lights[] = {0.55, 0.72, 0.62, 0.55, 0.50, 0.70};
    size_t hue = number % PF_COUNT(hues);
    return number < PF_COUNT(hues) ? mix(lights[hue], 0.16, hues[hue])
                                   : mix(0.83, 0.11, hues[hue] + (hue == 1 ? 40 : 0));
}

pf_colour pf_colour_of_size(double share)
{
    return mix(0.89 - 0.61 * share, 0.15 + 0.03 * sin(M_PI * share), 100 - 175 * share);
}

pf_colour pf_colour_of_change(double share)
{
    double size = fabs(share);
    return mix(0.94 - 0.54 * size, 0.17 * sin(0.65 * M_PI * size), share < 0 ? 255 : 27);
}

pf_colour pf_colour_for_text_on(pf_colour ground)
{
    double luma = 0.299 * pf_colour_channel(ground, 0) + 0.587 * pf_colour_channel(ground, 1) +
                  0.114 * pf_colour_channel(ground, 2);
    return luma > 135 ? PF_INK : PF_PAPER;
}

bool pf_colours_look_alike(pf_colour a, pf_colour b)
{
    static const double weights[] = {2, 4, 3}; /* the eye is keenest for green */
    double sum = 0;
    for (int i = 0; i < 3; i++)
        sum += weights[i] * pow((double)pf_colour_channel(a, i) - pf_colour_channel(b, i), 2);
    return sqrt(sum) < 60;
}

pf_colour pf_colour_of_hatching(pf_colour ground)
{
    pf_colour half = ground >> 1 & 0x7f7f7f;
    return pf_colour_for_text_on(ground) == PF_INK ? half + 0x808080 : half;
}
