/* Percentiles within 1%, from counts in buckets of logarithmic width. Sketches merge exactly, so
 * the order of the numbers does not matter. Zeroed is empty. */
#pragma once

#include "base/buffer.h"

struct pf_sketch {
    struct pf_bucket *buckets; /* a hash table in the caller's arena */
    uint32_t capacity, used;
};

void pf_sketch_add(struct pf_sketch *sketch, double number, struct pf_arena *arena);

/* Near the number at `place`, from 1, in rising order. */
double pf_sketch_at(const struct pf_sketch *sketch, int64_t place);

/* As digits (base64_varint.h). */
void pf_append_sketch(struct pf_buffer *buffer, const struct pf_sketch *sketch);
/* Takes a sketch off the front of `digits`, and adds it. False if they are something else. */
bool pf_sketch_merge(struct pf_sketch *sketch, struct pf_slice *digits, struct pf_arena *arena);
