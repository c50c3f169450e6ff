/* Rows picked from several batches, to be copied into a new one. One thread picks them, which is
 * quick, and any thread copies them. */
#pragma once

#include "record/builder.h"

struct pf_selected {
    uint32_t source, first, count;
};

/* Zeroed is empty. */
struct pf_selection {
    size_t count, weight; /* of the rows */
    PF_LIST(struct pf_selected) pieces;
    PF_LIST(struct pf_selection_source {
        struct pf_batch *batch; /* retained */
        size_t count;           /* of its rows that were picked */
    })
    sources;
    struct pf_memo source_numbers;
};

/* Releases the batches too, so only the thread that picked the rows may call it. */
void pf_selection_release(struct pf_selection *selection);

/* How many of the piece's first rows would fill a batch of about `size` bytes; 0 if it is full. The
 * point at which it fills does not depend on where the pieces end. */
size_t pf_selection_room(const struct pf_selection *selection, struct pf_piece piece, size_t size);

void pf_select(struct pf_selection *selection, struct pf_piece piece);

#define PF_COLUMN_BIT(column) (1U << (column))
enum { PF_ALL_COLUMNS = PF_COLUMN_BIT(PF_COLUMNS) - 1 };

/* Sets these columns of the builder's first rows, which it adds if need be. Fields go with the
 * schema. No row may have an implied path. */
void pf_gather(struct pf_builder *builder, const struct pf_selection *selection, unsigned columns);
