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
    bool has_spans; /* else only ranges, which have no colour */
};

/* Zeroed but for `pool`, it is empty. */
struct pf_names {
    struct pf_pool *pool;
    PF_LIST(struct pf_name) list;
    bool has_unlisted;
};

void pf_names_release(struct pf_names *names);
pf_paint pf_names_add(struct pf_names *names, const struct pf_record *event);

/* Where two prominent names have similar colours, hatches the lesser. The colour itself stays, so
 * that a name looks the same in every run. */
void pf_names_hatch_similar(struct pf_names *names);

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

/* Takes as many names as fit, those with the most time or, if so asked, self time. */
struct pf_legend pf_legend_plan(struct pf_canvas *canvas, const struct pf_names *names,
                                bool by_self, double width, double greatest_height);
void pf_legend_draw(struct pf_canvas *canvas, const struct pf_legend *legend, double x, double y);
