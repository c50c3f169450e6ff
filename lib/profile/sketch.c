#include "profile/sketch.h"

#include <math.h>

#include "profile/base64_varint.h"

/* A bucket is a double's sign, exponent and first six bits of fraction. Its middle is within 1/128
 * of all that it holds. */
enum { DROPPED_BITS = 52 - 6, BUCKET_LIMIT = 0x7ff << 6 /* infinity's */ };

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
    *slot = (struct pf_bucket){id, PF_MIN(slot->count, INT64_MAX - count) + count};
}

void pf_sketch_add(struct pf_sketch *sketch, double number, struct pf_arena *arena)
{
    add(sketch, bucket_of(number), 1, arena);
}

static int compare_ids(const void *a, const void *b)
{
    return PF_COMPARE(((const struct pf_bucket *)a)->id, ((const struct pf_bucket *)b)->id);
}

double pf_sketch_at(const struct pf_sketch *sketch, int64_t place)
{
    struct pf_bucket *sorted = pf_allocate(sketch->used, sizeof *sorted), *end = sorted;
    for (size_t i = 0; i < sketch->capacity; i++)
        if (sketch->buckets[i].count)
            *end++ = sketch->buckets[i];
    qsort(sorted, sketch->used, sizeof *sorted, compare_ids);
    int64_t id = 0;
    for (size_t i = 0; i < sketch->used && place > 0; place -= sorted[i++].count)
        id = sorted[i].id;
    free(sorted);
    return middle_of(id);
}

void pf_append_sketch(struct pf_buffer *buffer, const struct pf_sketch *sketch)
{
    pf_append_base64(buffer, sketch->used);
    for (size_t i = 0; i < sketch->capacity; i++) {
        if (sketch->buckets[i].count) {
            pf_append_base64(buffer, sketch->buckets[i].id);
            pf_append_base64(buffer, sketch->buckets[i].count);
        }
    }
}

bool pf_sketch_merge(struct pf_sketch *sketch, struct pf_slice *digits, struct pf_arena *arena)
{
    for (pf_int left = pf_take_base64(digits); left > 0; left--) {
        pf_int id = pf_take_base64(digits), count = pf_take_base64(digits);
        if (id <= -BUCKET_LIMIT || id >= BUCKET_LIMIT || count <= 0 || count > INT64_MAX)
            return false;
        add(sketch, (int64_t)id, (int64_t)count, arena);
    }
    return true;
}
