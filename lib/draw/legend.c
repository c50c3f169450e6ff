#include "draw/legend.h"

#include <math.h>

#include "base/units.h"
#include "record/short_name.h"

#define NAMES_MEMORY (8 * PF_MEBIBYTE)

enum { SWATCH = 12, INDENT = SWATCH + 6, GAP = 16, WIDEST_NAME = 270 };

void pf_names_release(struct pf_names *names)
{
    pf_pool_free(names->pool);
    free(names->list.items);
}

pf_paint pf_names_add(struct pf_names *names, const struct pf_record *event)
{
    const struct pf_text *text = event->name;
    const struct pf_text *own = PF_LIKELY(pf_pool_size(names->pool) < NAMES_MEMORY)
                                    ? pf_adopt_text(names->pool, text)
                                    : pf_pool_find(names->pool, text);
    if (!own) {
        names->has_unlisted = true;
        return PF_UNLISTED + pf_colour_of_name(text);
    }
    size_t number = pf_pool_number(names->pool, &own->atom);
    if (number == names->list.count)
        PF_PUSH(names->list) = (struct pf_name){.text = own, .colour = pf_colour_of_name(own)};
    if (event->kind == PF_SPAN) {
        struct pf_name *name = &names->list.items[number];
        name->time += (double)event->dur;
        name->self += (double)event->self;
        name->has_spans = true;
    }
    return (pf_paint)number;
}

/* How much of a picture a name may fill: its time counts where each depth has a row, and its self
 * time where depths share one. */
static double size_of(const struct pf_name *name, const struct pf_name *most)
{
    return fmax(name->time / fmax(most->time, 1), name->self / fmax(most->self, 1));
}

void pf_names_hatch_similar(struct pf_names *names)
{
    enum { MOST_LARGE = 12 };
    struct pf_name most = {0}, *large[MOST_LARGE + 1];
    struct pf_name *first = names->list.items;
    size_t count = 0;
    for (size_t i = 0; i < names->list.count; i++) {
        most.time = fmax(most.time, first[i].time);
        most.self = fmax(most.self, first[i].self);
    }
    for (size_t i = 0; i < names->list.count; i++) {
        size_t place = count;
        if (size_of(&first[i], &most) < 0.05)
            continue;
        for (; place && size_of(large[place - 1], &most) < size_of(&first[i], &most); place--)
            large[place] = large[place - 1];
        large[place] = &first[i];
        count += count < MOST_LARGE;
    }
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < i; j++)
            if (!(large[j]->colour & PF_HATCHED) &&
                pf_colours_look_alike(large[i]->colour, large[j]->colour))
                large[i]->colour |= PF_HATCHED;
}

static int by_text(const void *a, const void *b)
{
    const struct pf_text *x = ((const struct pf_name *)a)->text;
    const struct pf_text *y = ((const struct pf_name *)b)->text;
    int order = strverscmp(x->bytes, y->bytes);
    return order ? order : pf_slice_compare(pf_text_slice(x), pf_text_slice(y));
}

static int by_time(const void *a, const void *b, void *by_self)
{
    const struct pf_name *x = a, *y = b;
    int order = *(bool *)by_self ? PF_COMPARE(y->self, x->self) : PF_COMPARE(y->time, x->time);
    return order ? order : by_text(a, b);
}

struct pf_legend pf_legend_plan(struct pf_canvas *canvas, const struct pf_names *names,
                                bool by_self, double width, double greatest_height)
{
    size_t count = 0, columns = 1;
    size_t most_rows = (size_t)fmax(greatest_height / PF_LINE_HEIGHT, 1);
    struct pf_legend legend = {.entries =
                                   pf_allocate(names->list.count + 1, sizeof *legend.entries),
                               .left_out_is_least = names->has_unlisted};
    for (size_t i = 0; i < names->list.count; i++)
        if (names->list.items[i].has_spans)
            legend.entries[count++] = names->list.items[i];
    if (!count)
        return legend;
    qsort_r(legend.entries, count, sizeof *legend.entries, by_time, &by_self);

    for (; legend.count < count; legend.count++) {
        double text = pf_canvas_measure(canvas, pf_text_slice(legend.entries[legend.count].text));
        double wide = fmax(legend.column_width, INDENT + ceil(fmin(text, WIDEST_NAME)) + GAP);
        size_t fitting = (size_t)fmax((width + GAP) / wide, 1);
        bool needs_remark = legend.count + 1 < count;
        if (legend.count + 1 + needs_remark > fitting * most_rows)
            break;
        legend.column_width = wide;
        columns = fitting;
    }
    legend.left_out = count - legend.count;
    size_t places = legend.count + (legend.left_out > 0);
    legend.rows = (places + columns - 1) / columns;
    columns = (places + legend.rows - 1) / legend.rows;
    legend.width = (double)columns * legend.column_width - GAP;
    legend.height = (double)legend.rows * PF_LINE_HEIGHT;
    qsort(legend.entries, legend.count, sizeof *legend.entries, by_text);
    return legend;
}

/* Entries run down each column in turn. */
static struct pf_box place_of(const struct pf_legend *legend, size_t entry, double x, double y)
{
    size_t column = entry / legend->rows, row = entry % legend->rows;
    return (struct pf_box){x + (double)column * legend->column_width,
                           y + (double)row * PF_LINE_HEIGHT, legend->column_width, PF_LINE_HEIGHT};
}

/* Entries that would share a short name keep their whole names, whose ends may tell them apart. */
static struct pf_slice label_of(struct pf_canvas *canvas, const struct pf_legend *legend,
                                struct pf_slice name)
{
    struct pf_slice label = pf_canvas_name(canvas, name, WIDEST_NAME);
    struct pf_buffer scratch = {0};
    size_t alike = 0;
    for (size_t i = 0; i < legend->count; i++)
        alike +=
            pf_slice_equal(label, pf_short_name(pf_text_slice(legend->entries[i].text), &scratch));
    free(scratch.bytes);
    return alike > 1 ? name : label;
}

void pf_legend_draw(struct pf_canvas *canvas, const struct pf_legend *legend, double x, double y)
{
    enum { MIDDLE = PF_LINE_HEIGHT / 2, ABOVE_SWATCH = MIDDLE - SWATCH / 2 };
    for (size_t i = 0; i < legend->count; i++) {
        struct pf_box at = place_of(legend, i, x, y);
        struct pf_slice name = pf_text_slice(legend->entries[i].text);
        pf_canvas_fill(canvas, (struct pf_box){at.x, at.y + ABOVE_SWATCH, SWATCH, SWATCH},
                       legend->entries[i].colour);
        pf_canvas_text(canvas, label_of(canvas, legend, name),
                       (struct pf_lettering){at.x + INDENT, at.y + MIDDLE, .room = WIDEST_NAME});
        pf_canvas_tooltip(canvas, at, name);
    }
    if (legend->left_out) {
        struct pf_buffer remark = {0};
        struct pf_box at = place_of(legend, legend->count, x, y);
        pf_append_format(&remark, "%zu%s more", legend->left_out,
                         legend->left_out_is_least ? "+" : "");
        pf_canvas_text(canvas, pf_buffer_slice(&remark),
                       (struct pf_lettering){at.x, at.y + MIDDLE, .colour = PF_FAINT_INK});
        free(remark.bytes);
    }
}
