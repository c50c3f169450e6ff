/* One surface to draw on, which becomes PNG, SVG or PDF. The same calls give the same bytes.
 * Lengths are in dots, and y grows downward. */
#pragma once

#include "draw/colour.h"

enum {
    PF_DOTS_PER_INCH = 100,
    PF_LINE_HEIGHT = 17, /* of text */
    PF_MARGIN = 12,
};

enum pf_picture_format { PF_PNG, PF_SVG, PF_PDF };

/* What the user asks of any picture. A number that is 0 is left to the picture. */
struct pf_picture {
    enum pf_picture_format format;
    double width, height; /* inches */
    double dpi;           /* of a PNG, and of what is too fine for shapes in the others */
    const char *title;    /* may be NULL */
};

/* False unless `path` ends in .png, .svg or .pdf, in either case. */
bool pf_picture_format_of(const char *path, enum pf_picture_format *format);
/* A misuse if it is too small to hold anything, or past the limits. */
void pf_picture_check(const struct pf_picture *picture);
/* An inch has PF_DOTS_PER_INCH, but more in an SVG or PDF as narrow as a paper's column, whose
 * lettering is thereby smaller. */
double pf_picture_dots(const struct pf_picture *picture, double inches);
double pf_picture_pixels_per_dot(const struct pf_picture *picture);

struct pf_point {
    double x, y;
};

struct pf_box {
    double x, y, width, height;
};

struct pf_canvas;

/* Text can be measured at once, and so decide the size. Drawing waits for pf_canvas_start(). */
struct pf_canvas *pf_canvas_new(const struct pf_picture *picture);
/* Also draws the title, above pf_canvas_top(). */
void pf_canvas_start(struct pf_canvas *canvas, double width, double height);
/* Appends the file's bytes to `out`, and releases the canvas. */
void pf_canvas_finish(struct pf_canvas *canvas, struct pf_buffer *out);

/* Where the picture's content may begin. */
double pf_canvas_top(const struct pf_canvas *canvas);

void pf_canvas_fill(struct pf_canvas *canvas, struct pf_box box, pf_colour colour);
/* A line of one dot around the box. */
void pf_canvas_frame(struct pf_canvas *canvas, struct pf_box box, pf_colour colour);
/* Joins the points. */
void pf_canvas_line(struct pf_canvas *canvas, const struct pf_point *points, size_t count,
                    pf_colour colour);
/* A fine line with a dot at its end, as far as it lies within `bounds`. */
void pf_canvas_arrow(struct pf_canvas *canvas, struct pf_point from, struct pf_point to,
                     struct pf_box bounds);
/* A vertical line whose dashes keep step with those above and below it. */
void pf_canvas_dashes(struct pf_canvas *canvas, double x, double top, double bottom);

#define PF_OPAQUE UINT32_C(0xff000000)

/* Rows of 0xAARRGGBB, with the colours multiplied by the opacity. */
struct pf_image {
    uint32_t *pixels;
    size_t width, height;
};

/* Stretches the image over the box without blurring it. */
void pf_canvas_image(struct pf_canvas *canvas, struct pf_box box, struct pf_image image);

/* The part of a text that lies at its point. */
enum pf_anchor { PF_AT_START, PF_AT_MIDDLE, PF_AT_END };

struct pf_lettering {
    double x, y; /* on the middle line of the text */
    enum pf_anchor anchor;
    double room; /* a longer text ends in an ellipsis; 0 for no bound */
    bool runs_upward, is_small;
    pf_colour colour; /* 0 for ink */
};

/* `text` may be any bytes. */
void pf_canvas_text(struct pf_canvas *canvas, struct pf_slice text, struct pf_lettering how);
double pf_canvas_measure(struct pf_canvas *canvas, struct pf_slice text);

/* What is drawn of a text that has only so much room. It lasts until the next text is given. */
struct pf_slice pf_canvas_fit(struct pf_canvas *canvas, struct pf_slice text, double room);

/* A span's name if that fits in `room`, and else its short name, which lasts until the next call.
 */
struct pf_slice pf_canvas_name(struct pf_canvas *canvas, struct pf_slice name, double room);

/* A filled box with its name inside: whole, or short, or cut short if the box is `least_width`
 * wide. */
void pf_canvas_bar(struct pf_canvas *canvas, struct pf_box box, pf_colour colour,
                   struct pf_slice name, double least_width);

/* What an SVG shows when the pointer rests on the box: the name, and then any figures that were
 * appended to pf_canvas_detail() since the last tooltip. */
void pf_canvas_tooltip(struct pf_canvas *canvas, struct pf_box box, struct pf_slice name);
struct pf_buffer *pf_canvas_detail(struct pf_canvas *canvas);
