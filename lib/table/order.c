/* A record's fields become bytes whose order is theirs, and those become its key in a table. */
#include "table/order.h"

#include <math.h>

#include "table/table.h"

#define TOP_BIT (UINT64_C(1) << 63)

enum { FEW_RECORDS = 4096 };
enum { RANK_NUMBER = 1, RANK_TEXT, RANK_DEEP_PATH, RANK_MISSING = 0xff };

struct ordering {
    struct pf_consumer consumer, *out;
    struct pf_order *order;
    struct pf_store *store;
    struct pf_table *table;
    struct pf_buffer bytes, scratch;
    /* With `top`: how many records are held, and the key of the last that may yet be among them. */
    size_t count;
    struct pf_table_key cutoff;
    struct pf_buffer cutoff_text;
};

void pf_order_add(struct pf_order *order, struct pf_slice field, bool descending)
{
    struct pf_order_key *key = &PF_PUSH(order->keys);
    pf_field_init(&key->field, field);
    key->descending = descending;
}

void pf_order_release(struct pf_order *order)
{
    for (size_t i = 0; i < order->keys.count; i++)
        pf_field_release(&order->keys.items[i].field);
    free(order->keys.items);
}

static void append_word(struct pf_buffer *bytes, uint64_t word)
{
    pf_store64(pf_buffer_room(bytes, sizeof word), __builtin_bswap64(word));
    bytes->size += sizeof word;
}

/* The nearest double, and then what an integer has beyond it. */
static void append_number(struct pf_buffer *bytes, const struct pf_value *number)
{
    bool is_small = number->type != PF_REAL && number->integer == (int64_t)number->integer;
    double real =
        is_small ? (double)(int64_t)number->integer : pf_to_real(*number) + 0.0; /* no -0 */
    uint64_t bits = pf_real_bits(real);
    pf_append_byte(bytes, RANK_NUMBER);
    append_word(bytes, signbit(real) ? ~bits : bits | TOP_BIT);
    bool is_exact = number->type == PF_REAL || fabs(real) < 0x1p53;
    int64_t excess = is_exact ? 0 : (int64_t)(number->integer - (pf_int)real);
    pf_append_byte(bytes, (char)(1 + PF_COMPARE(excess, 0)));
    if (excess)
        append_word(bytes, (uint64_t)excess ^ TOP_BIT);
}

/* UTF-8 has no byte 0xff, so adding one frees 0 to end the text. */
static void append_text(struct pf_buffer *bytes, struct pf_slice text)
{
    char *to = pf_buffer_room(bytes, text.size + 1);
    for (size_t i = 0; i < text.size; i++)
        to[i] = (char)(text.bytes[i] + 1);
    to[text.size] = 0;
    bytes->size += text.size + 1;
}

static void append_field(struct ordering *ordering, const struct pf_value *value, bool descending)
{
    struct pf_buffer *bytes = &ordering->bytes;
    struct pf_value number;
    size_t start = bytes->size;
    if (value->type == PF_NONE) {
        pf_append_byte(bytes, (char)RANK_MISSING);
        return;
    }
    if (pf_is_number(*value)) {
        append_number(bytes, value);
        pf_append_byte(bytes, 0); /* an empty text */
    } else if (value->type == PF_PATH && value->path->depth > PF_SORTED_PATH_DEPTH) {
        pf_append_byte(bytes, RANK_DEEP_PATH);
        append_word(bytes, value->path->depth);
        append_word(bytes, value->path->atom.hash);
    } else {
        if (value->type == PF_TEXT && pf_parse_number(pf_text_slice(value->text), &number))
            append_number(bytes, &number);
        else
            pf_append_byte(bytes, RANK_TEXT);
        append_text(bytes, pf_value_slice(*value, &ordering->scratch));
    }
    for (size_t i = start; descending && i < bytes->size; i += sizeof(uint64_t))
        pf_store64(bytes->bytes + i, ~pf_load64(bytes->bytes + i));
}

static int64_t word_at(struct pf_slice bytes, size_t place)
{
    return (int64_t)(__builtin_bswap64(pf_load64(bytes.bytes + 8 * place)) ^ TOP_BIT);
}

/* The order of the key's bytes. */
static bool precedes(struct pf_table_key a, struct pf_table_key b)
{
    return a.major != b.major     ? a.major < b.major
           : a.middle != b.middle ? a.middle < b.middle
           : a.minor != b.minor   ? a.minor < b.minor
                                  : pf_slice_compare(a.text, b.text) < 0;
}

static void keep_only_top(struct ordering *ordering)
{
    struct pf_table *all = ordering->table;
    ordering->table = pf_table_new(ordering->store);
    pf_table_rewind(all, PF_TABLE_READ_ONCE);
    for (ordering->count = 0; ordering->count < ordering->order->top; ordering->count++) {
        struct pf_record record;
        ordering->cutoff = pf_table_next(all)->key;
        pf_table_record(all, &record);
        pf_table_add(ordering->table, ordering->cutoff, (struct pf_slice){0}, &record);
    }
    ordering->cutoff_text.size = 0;
    pf_append(&ordering->cutoff_text, ordering->cutoff.text);
    ordering->cutoff.text = pf_buffer_slice(&ordering->cutoff_text);
    pf_table_free(all);
}

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct ordering *ordering = (struct ordering *)consumer;
    struct pf_order *order = ordering->order;
    if (record->kind == PF_MARK) {
        pf_put(ordering->out, record);
        return;
    }
    ordering->bytes.size = 0;
    for (struct pf_order_key *key = order->keys.items; key < order->keys.items + order->keys.count;
         key++) {
        struct pf_value value = pf_field_search(&key->field, record);
        append_field(ordering, &value, key->descending);
    }
    struct pf_slice bytes = pf_buffer_padded(&ordering->bytes);
    struct pf_table_key key = {word_at(bytes, 0), word_at(bytes, 1), word_at(bytes, 2),
                               pf_slice_from(bytes, PF_MIN(bytes.size, 3 * sizeof key.major))};
    if (ordering->cutoff.text.bytes && !precedes(key, ordering->cutoff))
        return;
    pf_table_add(ordering->table, key, (struct pf_slice){0}, record);
    if (order->top && ++ordering->count > order->top + PF_MAX(order->top, FEW_RECORDS))
        keep_only_top(ordering);
}

static void close_ordering(struct pf_consumer *consumer)
{
    struct ordering *ordering = (struct ordering *)consumer;
    if (ordering->count > ordering->order->top)
        keep_only_top(ordering);
    pf_table_put_records(ordering->table, ordering->out);
    pf_table_free(ordering->table);
    pf_store_free(ordering->store);
    free(ordering->bytes.bytes);
    free(ordering->scratch.bytes);
    free(ordering->cutoff_text.bytes);
    free(ordering);
}

struct pf_consumer *pf_ordering_open(struct pf_order *order, struct pf_spill spill,
                                     struct pf_consumer *out)
{
    struct ordering *ordering = PF_NEW(struct ordering);
    *ordering = (struct ordering){.consumer = {.put = put, .close = close_ordering},
                                  .out = out,
                                  .order = order,
                                  .store = pf_store_new(spill)};
    ordering->table = pf_table_new(ordering->store);
    return &ordering->consumer;
}
