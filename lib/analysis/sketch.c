#include "analysis/sketch.h"

#include <math.h>

#include "base/number.h"

/* A bucket is a double's sign, exponent and first six bits of fraction. Its middle is within 1/128
 * of all that it holds. */
enum { DROPPED_BITS = 52 - 6, BUCKET_LIMIT = 1 << (63 - DROPPED_BITS) };

struct pf_bucket {
    int64_t id, count; /* a count of 0 marks a free slot */
};

static int64_t bucket_of(double number)
{
    int64_t id = (int64_t)(pf_real_bits(fabs(number)) >> DROPPED_BITS);
    return number < 0 ? -id : id;
}

static double middle_of(int64_t id)
{
    double middle = pf_real_of_bits((2 * (uint64_t)llabs(id) + 1) << (DROPPED_BITS - 1));
    return middle * PF_COMPARE(id, 0);
}

static struct pf_bucket *slot_for(const struct pf_sketch *sketch, int64_t id)
{
    /* Fibonacci hashing spreads neighbours evenly, and powers of two as well. */
    for (uint64_t at = (uint64_t)((uint32_t)id * 0x9e3779b9) * sketch->capacity >> 32;; at++) {
        struct pf_bucket *slot = &sketch->buckets[at & (sketch->capacity - 1)];
        if (slot->id == id || !slot->count)
            return slot;
    }
}

static void grow(struct pf_sketch *sketch, struct pf_arena *arena)
{
    struct pf_sketch old = *sketch;
    sketch->capacity = PF_MAX(2 * old.capacity, 2);
    size_t size = sketch->capacity * sizeof *sketch->buckets;
    sketch->buckets = memset(pf_arena_take(arena, size), 0, size);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.buckets[i].count)
            *slot_for(sketch, old.buckets[i].id) = old.buckets[i];
}

static void add(struct pf_sketch *sketch, int64_t id, int64_t count, struct pf_arena *arena)
{
    if (PF_UNLIKELY(4 * sketch->used >= 3 * sketch->capacity))
        grow(sketch, arena);
    struct pf_bucket *slot = slot_for(sketch, id);
    sketch->used += !slot->count;
    *slot = (struct pf_bucket){id, slot->count + count};
}

void pf_sketch_add(struct pf_sketch *sketch, double number, struct pf_arena *arena)
{
    add(sketch, bucket_of(number), 1, arena);
}

static int compare_ids(const void *a, const void *b)
{
    return PF_COMPARE(((const struct pf_bucket *)a)->id, ((const struct pf_bucket *)b)->id);
}

/* Release with free(). */
static struct pf_bucket *in_order(const struct pf_sketch *sketch)
{
    struct pf_bucket *buckets = pf_reallocate(NULL, sketch->used, sizeof *buckets), *end = buckets;
    for (size_t i = 0; i < sketch->capacity; i++)
        if (sketch->buckets[i].count)
            *end++ = sketch->buckets[i];
    qsort(buckets, (size_t)(end - buckets), sizeof *buckets, compare_ids);
    return buckets;
}

double pf_sketch_at(const struct pf_sketch *sketch, int64_t place)
{
    struct pf_bucket *buckets = in_order(sketch);
    int64_t id = 0;
    for (size_t i = 0; i < sketch->used && place > 0; place -= buckets[i++].count)
        id = buckets[i].id;
    free(buckets);
    return middle_of(id);
}

void pf_append_sketch(struct pf_buffer *buffer, const struct pf_sketch *sketch)
{
    struct pf_bucket *buckets = in_order(sketch);
    for (size_t i = 0; i < sketch->used; i++) {
        pf_append_integer(buffer, buckets[i].id - (i ? buckets[i - 1].id : 0));
        pf_append_byte(buffer, ':');
        pf_append_integer(buffer, buckets[i].count);
        pf_append_byte(buffer, ' ');
    }
    free(buckets);
}

static bool take_integer(struct pf_slice *text, char end, int64_t *integer)
{
    struct pf_slice digits;
    return pf_slice_split(text, end, &digits) && text->bytes && pf_parse_integer(digits, integer);
}

bool pf_sketch_merge(struct pf_sketch *sketch, struct pf_slice text, struct pf_arena *arena)
{
    for (int64_t id = 0, step, count; text.size;) {
        if (!take_integer(&text, ':', &step) || !take_integer(&text, ' ', &count) || count <= 0 ||
            step <= -BUCKET_LIMIT - id || step >= BUCKET_LIMIT - id)
            return false;
        id += step;
        add(sketch, id, count, arena);
    }
    return true;
}
