#include "draw/legend.h"

#include <ctype.h>
#include <math.h>

#include "base/units.h"
#include "formats/text/readable.h"

#define NAMES_MEMORY (8 * PF_MEBIBYTE)

enum { SWATCH = 12, INDENT = SWATCH + 6, GAP = 16, WIDEST_NAME = 270, NUMBER_WIDTH = 24 };

void pf_names_release(struct pf_names *names)
{
    pf_pool_free(names->pool);
    free(names->list.items);
    free(names->scratch.bytes);
    if (names->values)
        pf_pool_free(names->values);
}

static pf_paint find_text(struct pf_names *names, const struct pf_text *text)
{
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
    return (pf_paint)number;
}

pf_paint pf_names_find(struct pf_names *names, struct pf_value name)
{
    if (PF_LIKELY(pf_is_text(name)))
        return find_text(names, name.text);
    names->scratch.size = 0;
    pf_append_string(&names->scratch, name.type == PF_NONE ? PF_NO_VALUE : "");
    if (names->field && pf_is_number(name)) {
        pf_append_label(&names->scratch, pf_slice_of(names->field));
        pf_append_byte(&names->scratch, ' ');
    }
    pf_append_readable(&names->scratch, name);
    if (!names->values)
        names->values = pf_pool_new();
    if (pf_pool_size(names->values) > PF_MEBIBYTE)
        pf_pool_clear(names->values);
    return find_text(names, pf_pool_text(names->values, pf_buffer_slice(&names->scratch)));
}

size_t pf_names_heaviest(const struct pf_names *names, pf_paint heaviest[PF_DISTINCT_COLOURS])
{
    const struct pf_name *all = names->list.items;
    size_t count = 0;
    for (pf_paint paint = 0; paint < names->list.count; paint++) {
        size_t place = count;
        if (!all[paint].is_in_legend)
            continue;
        for (; place && all[heaviest[place - 1]].time < all[paint].time; place--)
            if (place < PF_DISTINCT_COLOURS)
                heaviest[place] = heaviest[place - 1];
        if (place < PF_DISTINCT_COLOURS)
            heaviest[place] = paint;
        count += count < PF_DISTINCT_COLOURS;
    }
    return count;
}

/* How much of a picture a name may fill: its time counts where each depth has a row, and its self
 * time where depths share one. */
static double size_of(const struct pf_name *name, const struct pf_name *most)
{
    return fmax(name->time / fmax(most->time, 1), name->self / fmax(most->self, 1));
}

void pf_names_hatch_similar(struct pf_names *names, double least_size)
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
        if (size_of(&first[i], &most) < least_size)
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

static int by_text_of_paint(const void *a, const void *b, void *all)
{
    return by_text((struct pf_name *)all + *(const pf_paint *)a,
                   (struct pf_name *)all + *(const pf_paint *)b);
}

/* The colours go by the order of the values, which two runs are likelier to share than that of
 * their weights. */
void pf_names_spread_colours(struct pf_names *names)
{
    static const char *const classes[] = {"compute", "comm", "memory", "io", "sync"};
    pf_paint heaviest[PF_DISTINCT_COLOURS];
    size_t count = pf_names_heaviest(names, heaviest), left = 0;
    unsigned taken = 0;
    qsort_r(heaviest, count, sizeof *heaviest, by_text_of_paint, names->list.items);
    for (size_t i = 0; i < count; i++) {
        struct pf_name *name = &names->list.items[heaviest[i]];
        size_t class = 0;
        while (class < PF_COUNT(classes) && !pf_text_is(name->text, classes[class]))
            class ++;
        if (class < PF_COUNT(classes)) {
            name->colour = pf_distinct_colour(class);
            taken |= 1U << class;
        } else if (pf_text_is(name->text, PF_NO_VALUE)) {
            name->colour = PF_GREY;
        } else {
            heaviest[left++] = heaviest[i];
        }
    }
    for (size_t i = 0, colour = 0; i < left; colour++)
        if (!(taken >> colour & 1))
            names->list.items[heaviest[i++]].colour = pf_distinct_colour(colour);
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
        if (names->list.items[i].is_in_legend)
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
    return legend;
}

/* Entries run down each column in turn. */
static struct pf_box place_of(const struct pf_legend *legend, size_t entry, double x, double y)
{
    size_t column = entry / legend->rows, row = entry % legend->rows;
    return (struct pf_box){x + (double)column * legend->column_width,
                           y + (double)row * PF_LINE_HEIGHT, legend->column_width, PF_LINE_HEIGHT};
}

/* The size of the start that two names share, back to the start of a word. */
static size_t shared_start(struct pf_slice a, struct pf_slice b)
{
    size_t size = 0;
    while (size < PF_MIN(a.size, b.size) && a.bytes[size] == b.bytes[size])
        size++;
    for (size_t back = 0; size && back < 16 && isalnum((unsigned char)a.bytes[size - 1]); back++)
        size--;
    return pf_text_start(a, size).size;
}

/* Appends an entry's short name, cut to `room`. */
static void append_plain_label(struct pf_buffer *out, struct pf_canvas *canvas,
                               const struct pf_name *entry, double room)
{
    pf_append(
        out, pf_canvas_fit(canvas, pf_canvas_name(canvas, pf_text_slice(entry->text), room), room));
}

/* Where that would read like other entries, it goes on from where the name differs from the most
 * similar of them. */
static void append_label(struct pf_buffer *out, struct pf_canvas *canvas,
                         const struct pf_legend *legend, const struct pf_buffer *plain,
                         size_t entry)
{
    enum { MOST_BYTES = 20 };
    struct pf_slice name = pf_text_slice(legend->entries[entry].text),
                    own = pf_buffer_slice(&plain[entry]);
    size_t twins = 0, shared = 0;
    for (size_t i = 0; i < legend->count; i++) {
        if (i != entry && pf_slice_equal(own, pf_buffer_slice(&plain[i]))) {
            shared = PF_MAX(shared, shared_start(name, pf_text_slice(legend->entries[i].text)));
            twins++;
        }
    }
    if (!twins || pf_slice_equal(own, name)) {
        pf_append(out, own);
        return;
    }
    struct pf_slice rest = pf_slice_from(name, shared), shown = pf_text_start(rest, MOST_BYTES);
    append_plain_label(out, canvas, &legend->entries[entry],
                       WIDEST_NAME - NUMBER_WIDTH - pf_canvas_measure(canvas, shown) - 3 * SWATCH);
    pf_append_format(out, " " PF_ELLIPSIS "%.*s%s", PF_SHOW(shown),
                     shown.size < rest.size ? PF_ELLIPSIS : "");
}

/* Release each, and the array, with free(). Labels that still read alike get numbers. */
static struct pf_buffer *make_labels(struct pf_canvas *canvas, const struct pf_legend *legend)
{
    struct pf_buffer *plain = pf_allocate(legend->count + 1, sizeof *plain);
    struct pf_buffer *labels = pf_allocate(legend->count + 1, sizeof *labels);
    for (size_t i = 0; i < legend->count; i++)
        append_plain_label(&plain[i], canvas, &legend->entries[i], WIDEST_NAME);
    for (size_t i = 0; i < legend->count; i++)
        append_label(&labels[i], canvas, legend, plain, i);
    for (size_t i = legend->count; i--;) {
        size_t earlier = 0;
        for (size_t j = 0; j < i; j++)
            earlier += pf_slice_equal(pf_buffer_slice(&labels[i]), pf_buffer_slice(&labels[j]));
        if (earlier)
            pf_append_format(&labels[i], " (%zu)", earlier + 1);
        free(plain[i].bytes);
    }
    free(plain);
    return labels;
}

void pf_legend_draw(struct pf_canvas *canvas, const struct pf_legend *legend, double x, double y)
{
    enum { MIDDLE = PF_LINE_HEIGHT / 2, ABOVE_SWATCH = MIDDLE - SWATCH / 2 };
    struct pf_buffer *labels = make_labels(canvas, legend);
    for (size_t i = 0; i < legend->count; i++) {
        struct pf_box at = place_of(legend, i, x, y);
        struct pf_slice name = pf_text_slice(legend->entries[i].text);
        pf_canvas_fill(canvas, (struct pf_box){at.x, at.y + ABOVE_SWATCH, SWATCH, SWATCH},
                       legend->entries[i].colour);
        pf_canvas_text(canvas, pf_buffer_slice(&labels[i]),
                       (struct pf_lettering){at.x + INDENT, at.y + MIDDLE, .room = WIDEST_NAME});
        pf_canvas_tooltip(canvas, at, name);
        free(labels[i].bytes);
    }
    free(labels);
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
