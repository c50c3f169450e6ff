/* The canvas over cairo. Until it is started, it measures text on a surface of one pixel. */
#include "draw/canvas.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <math.h>
#include <strings.h>

#include "formats/text/readable.h"
#include "record/short_name.h"

/* Stated in docs/limits.md. */
enum { LEAST_INCHES = 2, SIDE_LIMIT = 32000, PIXEL_LIMIT = 64000000, LEAST_DPI = 25 };

enum { FONT_SIZE = 13, SMALL_FONT_SIZE = 11, TITLE_HEIGHT = 26 };
enum { POINTS_PER_INCH = 72, NARROW_INCHES = 5, NARROW_DOTS_PER_INCH = 130 };

struct pf_canvas {
    struct pf_picture picture;
    cairo_t *cairo;
    struct pf_buffer file, tooltips, detail, label, short_name;
};

bool pf_picture_format_of(const char *path, enum pf_picture_format *format)
{
    static const char *const endings[] = {[PF_PNG] = ".png", [PF_SVG] = ".svg", [PF_PDF] = ".pdf"};
    const char *ending = strrchr(path, '.');
    for (size_t i = 0; ending && i < PF_COUNT(endings); i++) {
        if (strcasecmp(ending, endings[i]) == 0) {
            *format = (enum pf_picture_format)i;
            return true;
        }
    }
    return false;
}

double pf_picture_dots(const struct pf_picture *picture, double inches)
{
    bool is_narrow =
        picture->format != PF_PNG && picture->width > 0 && picture->width < NARROW_INCHES;
    return round(inches * (is_narrow ? NARROW_DOTS_PER_INCH : PF_DOTS_PER_INCH));
}

double pf_picture_pixels_per_dot(const struct pf_picture *picture)
{
    return picture->dpi > 0            ? picture->dpi / pf_picture_dots(picture, 1)
           : picture->format == PF_PNG ? 1
                                       : 2;
}

static double points_per_dot(const struct pf_picture *picture)
{
    return POINTS_PER_INCH / pf_picture_dots(picture, 1);
}

static void check_size(const struct pf_picture *picture, double width, double height)
{
    double scale = pf_picture_pixels_per_dot(picture);
    if (fmax(width, height) * scale > SIDE_LIMIT || width * height * scale * scale > PIXEL_LIMIT)
        pf_misuse("the picture is past the limit of %d pixels a side and %d million in all; "
                  "lower --dpi, or --width and --height, which count inches",
                  SIDE_LIMIT, PIXEL_LIMIT / 1000000);
}

void pf_picture_check(const struct pf_picture *picture)
{
    if ((picture->width != 0 && picture->width < LEAST_INCHES) ||
        (picture->height != 0 && picture->height < LEAST_INCHES))
        pf_misuse("--width and --height take at least %d inches", LEAST_INCHES);
    if (picture->dpi != 0 && picture->dpi < LEAST_DPI)
        pf_misuse("--dpi takes at least %d", LEAST_DPI);
    check_size(picture, pf_picture_dots(picture, fmax(picture->width, LEAST_INCHES)),
               pf_picture_dots(picture, fmax(picture->height, LEAST_INCHES)));
}

static void check(cairo_status_t status)
{
    if (status != CAIRO_STATUS_SUCCESS)
        pf_fail("cannot draw: %s", cairo_status_to_string(status));
}

static cairo_status_t collect(void *file, const unsigned char *bytes, unsigned size)
{
    pf_append(file, (struct pf_slice){(const char *)bytes, size});
    return CAIRO_STATUS_SUCCESS;
}

/* Takes over `surface`. Text is as wide on every surface, because its metrics are not hinted. */
static cairo_t *context_on(cairo_surface_t *surface, double scale)
{
    cairo_t *cairo = cairo_create(surface);
    cairo_surface_destroy(surface);
    cairo_scale(cairo, scale, scale);
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_SLIGHT);
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_set_font_options(cairo, options);
    cairo_font_options_destroy(options);
    cairo_select_font_face(cairo, "DejaVu Sans", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(cairo, FONT_SIZE);
    cairo_set_line_width(cairo, 1);
    return cairo;
}

struct pf_canvas *pf_canvas_new(const struct pf_picture *picture)
{
    struct pf_canvas *canvas = PF_NEW(struct pf_canvas);
    canvas->picture = *picture;
    canvas->cairo = context_on(cairo_image_surface_create(CAIRO_FORMAT_RGB24, 1, 1), 1);
    return canvas;
}

double pf_canvas_top(const struct pf_canvas *canvas)
{
    return PF_MARGIN + (canvas->picture.title ? TITLE_HEIGHT : 0);
}

static cairo_surface_t *new_surface(struct pf_canvas *canvas, double width, double height)
{
    if (canvas->picture.format == PF_PNG)
        return cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)lround(width),
                                          (int)lround(height));
    if (canvas->picture.format == PF_SVG)
        return cairo_svg_surface_create_for_stream(collect, &canvas->file, width, height);
    cairo_surface_t *pdf =
        cairo_pdf_surface_create_for_stream(collect, &canvas->file, width, height);
    cairo_pdf_surface_set_metadata(pdf, CAIRO_PDF_METADATA_CREATE_DATE, "1970-01-01T00:00:00Z");
    return pdf;
}

void pf_canvas_start(struct pf_canvas *canvas, double width, double height)
{
    const struct pf_picture *picture = &canvas->picture;
    check_size(picture, width, height);
    double scale =
        picture->format == PF_PNG ? pf_picture_pixels_per_dot(picture) : points_per_dot(picture);
    cairo_destroy(canvas->cairo);
    canvas->cairo = context_on(new_surface(canvas, width * scale, height * scale), scale);
    pf_canvas_fill(canvas, (struct pf_box){0, 0, width + 1, height + 1}, PF_PAPER);
    if (picture->title)
        pf_canvas_text(canvas, pf_slice_of(picture->title),
                       (struct pf_lettering){width / 2, PF_MARGIN + PF_LINE_HEIGHT / 2.0,
                                             PF_AT_MIDDLE, .room = width - 2 * PF_MARGIN});
}

/* Cairo writes neither tooltips nor the wish for sharp images, so they go before its last tag. */
static void complete_svg(struct pf_canvas *canvas)
{
    struct pf_buffer *file = &canvas->file;
    file->size = (size_t)((char *)memrchr(file->bytes, '<', file->size) - file->bytes);
    pf_append_format(file,
                     "<style>image { image-rendering: pixelated }</style>\n"
                     "<g transform=\"scale(%g)\" fill=\"none\" pointer-events=\"all\">\n",
                     points_per_dot(&canvas->picture));
    pf_append(file, pf_buffer_slice(&canvas->tooltips));
    pf_append_string(file, "</g>\n</svg>\n");
}

void pf_canvas_finish(struct pf_canvas *canvas, struct pf_buffer *out)
{
    cairo_surface_t *surface = cairo_get_target(canvas->cairo);
    check(cairo_status(canvas->cairo));
    if (canvas->picture.format == PF_PNG)
        check(cairo_surface_write_to_png_stream(surface, collect, &canvas->file));
    cairo_surface_finish(surface);
    check(cairo_surface_status(surface));
    cairo_destroy(canvas->cairo);
    if (canvas->picture.format == PF_SVG)
        complete_svg(canvas);
    pf_append(out, pf_buffer_slice(&canvas->file));
    free(canvas->file.bytes);
    free(canvas->tooltips.bytes);
    free(canvas->detail.bytes);
    free(canvas->label.bytes);
    free(canvas->short_name.bytes);
    free(canvas);
}

static void use_colour(cairo_t *cairo, pf_colour colour)
{
    cairo_set_source_rgb(cairo, pf_colour_channel(colour, 0) / 255.0,
                         pf_colour_channel(colour, 1) / 255.0,
                         pf_colour_channel(colour, 2) / 255.0);
}

static void hatch(cairo_t *cairo, struct pf_box box, pf_colour colour)
{
    double bottom = box.y + box.height;
    cairo_save(cairo);
    cairo_rectangle(cairo, box.x, box.y, box.width, box.height);
    cairo_clip(cairo);
    for (long line = lround((box.x + box.y) / PF_HATCH_PITCH);
         (double)(line * PF_HATCH_PITCH) < box.x + box.width + bottom; line++) {
        cairo_move_to(cairo, (double)(line * PF_HATCH_PITCH) - box.y, box.y);
        cairo_rel_line_to(cairo, -box.height, box.height);
    }
    use_colour(cairo, colour);
    cairo_set_line_width(cairo, 1.4);
    cairo_stroke(cairo);
    cairo_restore(cairo);
}

void pf_canvas_fill(struct pf_canvas *canvas, struct pf_box box, pf_colour colour)
{
    use_colour(canvas->cairo, colour);
    cairo_rectangle(canvas->cairo, box.x, box.y, box.width, box.height);
    cairo_fill(canvas->cairo);
    if (colour & PF_HATCHED)
        hatch(canvas->cairo, box, pf_colour_of_hatching(colour));
}

void pf_canvas_frame(struct pf_canvas *canvas, struct pf_box box, pf_colour colour)
{
    use_colour(canvas->cairo, colour);
    cairo_rectangle(canvas->cairo, box.x - 0.5, box.y - 0.5, box.width + 1, box.height + 1);
    cairo_stroke(canvas->cairo);
}

/* Cairo takes the square of the segments of a path that crosses itself, so it gets a few at a time.
 */
void pf_canvas_line(struct pf_canvas *canvas, const struct pf_point *points, size_t count,
                    pf_colour colour)
{
    enum { SEGMENTS = 64 };
    cairo_t *cairo = canvas->cairo;
    cairo_save(cairo);
    use_colour(cairo, colour);
    cairo_set_line_width(cairo, 1.5);
    cairo_set_line_join(cairo, CAIRO_LINE_JOIN_BEVEL);
    for (size_t first = 0; first + 1 < count; first += SEGMENTS) {
        for (size_t i = first; i < count && i <= first + SEGMENTS; i++)
            cairo_line_to(cairo, points[i].x, points[i].y);
        cairo_stroke(cairo);
    }
    cairo_restore(cairo);
}

/* The point of the line that is nearest to `end` and between the sides of the box. Cairo's
 * coordinates overflow long before those of a time outside the picture. */
static struct pf_point within_sides(struct pf_point end, struct pf_point other, struct pf_box box)
{
    double x = fmin(fmax(end.x, box.x), box.x + box.width);
    return x == end.x
               ? end
               : (struct pf_point){x, end.y + (other.y - end.y) * (x - end.x) / (other.x - end.x)};
}

void pf_canvas_arrow(struct pf_canvas *canvas, struct pf_point from, struct pf_point to,
                     struct pf_box bounds)
{
    if (fmax(from.x, to.x) < bounds.x || fmin(from.x, to.x) > bounds.x + bounds.width)
        return;
    struct pf_point start = within_sides(from, to, bounds), end = within_sides(to, from, bounds);
    cairo_t *cairo = canvas->cairo;
    cairo_save(cairo);
    use_colour(cairo, PF_INK);
    cairo_set_line_width(cairo, 0.6);
    cairo_move_to(cairo, start.x, start.y);
    cairo_line_to(cairo, end.x, end.y);
    cairo_stroke(cairo);
    if (end.x == to.x)
        cairo_arc(cairo, end.x, end.y, 1.8, 0, 2 * M_PI);
    cairo_fill(cairo);
    cairo_restore(cairo);
}

void pf_canvas_dashes(struct pf_canvas *canvas, double x, double top, double bottom)
{
    static const double dash_and_gap[] = {5, 3};
    cairo_t *cairo = canvas->cairo;
    use_colour(cairo, PF_INK);
    cairo_set_dash(cairo, dash_and_gap, 2, top);
    cairo_move_to(cairo, floor(x) + 0.5, top);
    cairo_line_to(cairo, floor(x) + 0.5, bottom);
    cairo_stroke(cairo);
    cairo_set_dash(cairo, NULL, 0, 0);
}

void pf_canvas_image(struct pf_canvas *canvas, struct pf_box box, struct pf_image image)
{
    cairo_t *cairo = canvas->cairo;
    cairo_surface_t *surface = cairo_image_surface_create_for_data(
        (unsigned char *)image.pixels, CAIRO_FORMAT_ARGB32, (int)image.width, (int)image.height,
        (int)(image.width * sizeof *image.pixels));
    cairo_save(cairo);
    cairo_translate(cairo, box.x, box.y);
    cairo_scale(cairo, box.width / (double)image.width, box.height / (double)image.height);
    cairo_set_source_surface(cairo, surface, 0, 0);
    cairo_pattern_set_filter(cairo_get_source(cairo), CAIRO_FILTER_NEAREST);
    cairo_paint(cairo);
    cairo_restore(cairo);
    cairo_surface_finish(surface); /* cairo copies the pixels if it still needs them */
    cairo_surface_destroy(surface);
}

static double label_width(struct pf_canvas *canvas)
{
    cairo_text_extents_t extents;
    cairo_text_extents(canvas->cairo, pf_buffer_string(&canvas->label), &extents);
    return extents.x_advance;
}

double pf_canvas_measure(struct pf_canvas *canvas, struct pf_slice text)
{
    canvas->label.size = 0;
    pf_append_label(&canvas->label, text);
    return label_width(canvas);
}

/* Leaves in `label` as much of the text as fits, which may be nothing, and returns its width. The
 * middle gives way, as the names in one program tend to start alike. */
static double fit_label(struct pf_canvas *canvas, struct pf_slice text, double room)
{
    enum { FEWEST_BYTES = 3, FEWEST_WITH_END = 8 };
    double width = pf_canvas_measure(canvas, text);
    if (room == 0 || width <= room)
        return width;
    struct pf_buffer whole = canvas->label, *label = &canvas->label;
    *label = (struct pf_buffer){0};
    for (size_t kept = whole.size; kept && width > room;) {
        kept = (size_t)((double)kept * fmax(room, 0) / width);
        size_t at_end = kept < FEWEST_WITH_END ? 0 : kept / 2;
        label->size = 0;
        if (kept < FEWEST_BYTES)
            break;
        pf_append(label, pf_text_start(pf_buffer_slice(&whole), kept - at_end));
        pf_append_string(label, PF_ELLIPSIS);
        pf_append(label, pf_text_end(pf_buffer_slice(&whole), at_end));
        width = label_width(canvas);
    }
    free(whole.bytes);
    return label->size ? width : 0;
}

struct pf_slice pf_canvas_fit(struct pf_canvas *canvas, struct pf_slice text, double room)
{
    fit_label(canvas, text, room);
    return pf_buffer_slice(&canvas->label);
}

void pf_canvas_text(struct pf_canvas *canvas, struct pf_slice text, struct pf_lettering how)
{
    cairo_t *cairo = canvas->cairo;
    double size = how.is_small ? SMALL_FONT_SIZE : FONT_SIZE;
    cairo_save(cairo);
    cairo_set_font_size(cairo, size);
    double width = fit_label(canvas, text, how.room);
    use_colour(cairo, how.colour ? how.colour : PF_INK);
    cairo_translate(cairo, round(how.x), round(how.y));
    if (how.runs_upward)
        cairo_rotate(cairo, -M_PI / 2);
    cairo_move_to(cairo, -round(width * (int)how.anchor / 2), round(0.35 * size));
    cairo_show_text(cairo, pf_buffer_string(&canvas->label));
    cairo_new_path(cairo);
    cairo_restore(cairo);
}

struct pf_slice pf_canvas_name(struct pf_canvas *canvas, struct pf_slice name, double room)
{
    return pf_canvas_measure(canvas, name) <= room ? name
                                                   : pf_short_name(name, &canvas->short_name);
}

void pf_canvas_bar(struct pf_canvas *canvas, struct pf_box box, pf_colour colour,
                   struct pf_slice name, double least_width)
{
    enum { PADDING = 4 };
    double room = box.width - 2 * PADDING;
    pf_canvas_fill(canvas, box, colour);
    if (room <= PADDING || box.height <= SMALL_FONT_SIZE)
        return;
    double full_size_room = room * FONT_SIZE / SMALL_FONT_SIZE;
    name = pf_canvas_name(canvas, name, full_size_room);
    if (box.width >= least_width || pf_canvas_measure(canvas, name) <= full_size_room)
        pf_canvas_text(canvas, name,
                       (struct pf_lettering){box.x + PADDING, floor(box.y + box.height / 2),
                                             .room = room, .is_small = true,
                                             .colour = pf_colour_for_text_on(colour)});
}

struct pf_buffer *pf_canvas_detail(struct pf_canvas *canvas)
{
    pf_append_string(&canvas->detail, ": ");
    return &canvas->detail;
}

void pf_canvas_tooltip(struct pf_canvas *canvas, struct pf_box box, struct pf_slice name)
{
    struct pf_buffer *out = &canvas->tooltips;
    if (canvas->picture.format == PF_SVG) {
        pf_append_format(out, "<rect x=\"%.2f\" y=\"%.2f\" width=\"%.2f\" height=\"%.2f\"><title>",
                         box.x, box.y, box.width, box.height);
        pf_append_markup(out, name);
        pf_append_markup(out, pf_buffer_slice(&canvas->detail));
        pf_append_string(out, "</title></rect>\n");
    }
    canvas->detail.size = 0;
}
