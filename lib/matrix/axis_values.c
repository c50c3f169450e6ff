#include "matrix/axis_values.h"

#include "table/order.h"

void pf_axis_values_release(struct pf_axis_values *axis)
{
    pf_pool_free(axis->pool);
    free(axis->values.items);
    free(axis->places);
    free(axis->numbers);
    free(axis->index.slots);
}

size_t pf_axis_values_find(struct pf_axis_values *axis, struct pf_value value)
{
    if (!axis->pool)
        axis->pool = pf_pool_new();
    value = pf_adopt_value(axis->pool, value);
    uint64_t hash = pf_hash_mix(pf_value_hash(value), 0);
    for (struct pf_probe probe = pf_probe(&axis->index, hash); pf_probe_next(&probe);)
        if (pf_value_same(axis->values.items[probe.item], value))
            return probe.item;
    pf_index_add(&axis->index, hash, axis->values.count);
    PF_PUSH(axis->values) = value;
    return axis->values.count - 1;
}

struct placer {
    struct pf_consumer consumer;
    struct pf_axis_values *axis;
    size_t count;
};

static void place(struct pf_consumer *consumer, const struct pf_record *row)
{
    struct placer *placer = (struct placer *)consumer;
    size_t number = (size_t)row->values[1].integer;
    placer->axis->numbers[placer->count] = number;
    placer->axis->places[number] = placer->count++;
}

/* Pads each run of digits to one width, so that the order of bytes is the natural order. */
static struct pf_value padded(struct pf_pool *pool, const struct pf_text *text)
{
    enum { WIDTH = 20, LONGEST_KEY = 4096 };
    struct pf_buffer key = {0};
    for (size_t at = 0, digits; at < text->size; at += PF_MAX(digits, 1)) {
        digits = strspn(text->bytes + at, "0123456789");
        pf_append_repeated(&key, '0',
                           digits && digits < WIDTH && key.size < LONGEST_KEY ? WIDTH - digits : 0);
        pf_append(&key, (struct pf_slice){text->bytes + at, PF_MAX(digits, 1)});
    }
    text = pf_pool_text(pool, pf_buffer_slice(&key));
    free(key.bytes);
    return pf_text(text);
}

void pf_axis_values_sort(struct pf_axis_values *axis, bool is_natural, struct pf_spill spill)
{
    size_t count = axis->values.count;
    if (!count)
        return;
    axis->places = pf_allocate(count, sizeof *axis->places);
    axis->numbers = pf_allocate(count, sizeof *axis->numbers);
    struct placer placer = {{.put = place}, axis, 0};
    struct pf_order order = {0};
    pf_order_add(&order, pf_slice_of("heading"), false);
    struct pf_consumer *ordering = pf_ordering_open(&order, spill, &placer.consumer);
    const struct pf_schema *schema = pf_pool_columns(axis->pool, "heading,number");
    for (size_t i = 0; i < count; i++) {
        struct pf_value values[] = {axis->values.items[i], pf_integer(i)};
        if (is_natural && values[0].type == PF_TEXT)
            values[0] = padded(axis->pool, values[0].text);
        struct pf_record row = pf_row(schema, values);
        pf_put(ordering, &row);
    }
    pf_close(ordering);
    pf_order_release(&order);
}
