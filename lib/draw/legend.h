/* The names that a picture shows, and their legend. */
#pragma once

#include "draw/canvas.h"
#include "record/pool.h"
#include "record/record.h"

/* A name's number in a pf_names. A name that found no room there is PF_UNLISTED plus its colour. */
typedef uint32_t pf_paint;

enum { PF_UNLISTED = 1 << 24 };

struct pf_name {
    const struct pf_text *text;
    pf_colour colour;
    double time, self;
    bool is_in_legend; /* not so the name of ranges alone, which have no colour */
};

/* Zeroed but for `pool`, it is empty. */
struct pf_names {
    struct pf_pool *pool;
    const char *field; /* if not NULL, it goes before a name that is a number: "rank 3" */
    PF_LIST(struct pf_name) list;
    bool has_unlisted;
    /* private */
    struct pf_pool *values; /* the texts of those that are not */
    struct pf_buffer scratch;
};

void pf_names_release(struct pf_names *names);

/* Adds the name if it is new. A value that is no text goes by how it reads. */
pf_paint pf_names_find(struct pf_names *names, struct pf_value name);

static inline void pf_names_add_time(struct pf_names *names, pf_paint paint, int64_t dur,
                                     int64_t self)
{
    if (paint >= PF_UNLISTED)
        return;
    struct pf_name *name = &names->list.items[paint];
    name->time += (double)dur;
    name->self += (double)self;
    name->is_in_legend = true;
}

/* Fills `heaviest` with those that have the most time, in that order, and returns their count. */
size_t pf_names_heaviest(const struct pf_names *names, pf_paint heaviest[PF_DISTINCT_COLOURS]);

/* For the values of a field, which have no colours in other pictures: gives the heaviest distinct
 * ones. Each class always gets the same, and a missing value grey. */
void pf_names_spread_colours(struct pf_names *names);

/* Where two prominent names have similar colours, hatches the lesser. The colour itself stays, so
 * that a name looks the same in every run. `least_size` is a share of the largest. */
void pf_names_hatch_similar(struct pf_names *names, double least_size);

static inline pf_colour pf_names_colour(const struct pf_names *names, pf_paint paint)
{
    return paint < PF_UNLISTED ? names->list.items[paint].colour : paint - PF_UNLISTED;
}

static inline struct pf_slice pf_names_text(const struct pf_names *names, pf_paint paint)
{
    return paint < PF_UNLISTED ? pf_text_slice(names->list.items[paint].text) : pf_slice_of("");
}

/* Zeroed is no legend; release with free(legend.entries). */
struct pf_legend {
    struct pf_name *entries;
    size_t count, rows;
    size_t left_out;
    bool left_out_is_least; /* there are yet more, which were not counted */
    double column_width, width, height;
};

/* Takes as many names as fit, those with the most time or, if so asked, self time, in that order.
 */
struct pf_legend pf_legend_plan(struct pf_canvas *canvas, const struct pf_names *names,
                                bool by_self, double width, double greatest_height);
void pf_legend_draw(struct pf_canvas *canvas, const struct pf_legend *legend, double x, double y);
