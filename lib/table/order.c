#include "table/order.h"

#include <math.h>

#include "base/varint.h"
#include "stream/pack.h"
#include "table/old_sorter.h"

/* A record's fields become bytes whose order is theirs. The first fill the sorter's key, and the
 * rest lead the payload. */
enum { KEY_SIZE = sizeof(struct pf_key), POOL_SHARE = 4, ARRIVAL_SIZE = 5 };
enum { LEAST_POOL = 1 << 20, POOL_PER_RECORD = 256 };
enum { RANK_NUMBER = 1, RANK_TEXT, RANK_DEEP_PATH, RANK_MISSING = 0xff };

struct ordering {
    struct pf_consumer consumer, *out;
    struct pf_order *order;
    struct pf_spool *spool;
    struct pf_sorter *sorter;
    struct pf_pack *pack;
    struct pf_buffer bytes, scratch;
    size_t count;
    uint64_t arrivals;
    /* With `top`: the bytes of the last record that may yet be among them. */
    struct pf_buffer cutoff;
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
    append_word(bytes, signbit(real) ? ~bits : bits | UINT64_C(1) << 63);
    bool is_exact = number->type == PF_REAL || fabs(real) < 0x1p53;
    int64_t excess = is_exact ? 0 : (int64_t)(number->integer - (pf_int)real);
    pf_append_byte(bytes, (char)(1 + PF_COMPARE(excess, 0)));
    if (excess)
        append_word(bytes, pf_key_word(excess));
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
    struct pf_value spelled;
    size_t start = bytes->size;
    if (value->type == PF_NONE) {
        pf_append_byte(bytes, (char)RANK_MISSING);
        return;
    }
    if (pf_is_number(*value)) {
        append_number(bytes, value);
        pf_append_byte(bytes, 0); /* an empty text */
    } else if (value->type == PF_PATH && value->path->depth > PF_SPELLED_DEPTH) {
        pf_append_byte(bytes, RANK_DEEP_PATH);
        append_word(bytes, value->path->depth);
        append_word(bytes, value->path->atom.hash);
    } else {
        if (value->type == PF_TEXT && pf_parse_number(pf_text_slice(value->text), &spelled))
            append_number(bytes, &spelled);
        else
            pf_append_byte(bytes, RANK_TEXT);
        append_text(bytes, pf_value_slice(*value, &ordering->scratch));
    }
    for (size_t i = start; descending && i < bytes->size; i += sizeof(uint64_t))
        pf_store64(bytes->bytes + i, ~pf_load64(bytes->bytes + i));
}

static struct pf_slice take_tail(struct pf_slice *payload)
{
    size_t size = pf_take_varint(payload);
    struct pf_slice tail = {payload->bytes, size};
    *payload = pf_slice_from(*payload, size);
    return tail;
}

static int compare_tails(struct pf_slice a, struct pf_slice b)
{
    return pf_slice_compare(take_tail(&a), take_tail(&b));
}

static void keep_only_top(struct ordering *ordering)
{
    struct pf_sorter *kept = pf_sorter_new(ordering->spool, compare_tails);
    pf_sorter_rewind(ordering->sorter, PF_READ_ONCE);
    for (ordering->count = 0; ordering->count < ordering->order->top; ordering->count++) {
        struct pf_item item = *pf_sorter_next(ordering->sorter);
        pf_append(pf_sorter_begin(kept), item.payload);
        pf_sorter_add(kept, item.key);
        ordering->cutoff.size = 0;
        append_word(&ordering->cutoff, item.key.major);
        append_word(&ordering->cutoff, item.key.middle);
        append_word(&ordering->cutoff, item.key.minor);
        pf_append(&ordering->cutoff, take_tail(&item.payload));
    }
    pf_sorter_free(ordering->sorter);
    ordering->sorter = kept;
}

/* Where there is room, the order of arrival settles ties, so that the sorter need not fetch two
 * payloads to find that they have no tails. */
static void fill_key(struct ordering *ordering)
{
    struct pf_buffer *bytes = &ordering->bytes;
    bool has_room = bytes->size + ARRIVAL_SIZE <= KEY_SIZE;
    memset(pf_buffer_room(bytes, KEY_SIZE), 0, KEY_SIZE);
    if (has_room)
        append_word(bytes, ordering->arrivals++ << 8 * (sizeof(uint64_t) - ARRIVAL_SIZE));
    bytes->size = KEY_SIZE;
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
    if (ordering->bytes.size < KEY_SIZE)
        fill_key(ordering);
    struct pf_slice bytes = pf_buffer_slice(&ordering->bytes),
                    tail = pf_slice_from(bytes, KEY_SIZE);
    if (ordering->cutoff.size && pf_slice_compare(bytes, pf_buffer_slice(&ordering->cutoff)) >= 0)
        return;

    struct pf_buffer *payload = pf_sorter_begin(ordering->sorter);
    pf_append_varint(payload, tail.size);
    pf_append(payload, tail);
    pf_pack(ordering->pack, record, payload);
    pf_sorter_add(ordering->sorter,
                  (struct pf_key){__builtin_bswap64(pf_load64(bytes.bytes)),
                                  __builtin_bswap64(pf_load64(bytes.bytes + 8)),
                                  __builtin_bswap64(pf_load64(bytes.bytes + 16))});
    if (++ordering->count / 2 > order->top && order->top)
        keep_only_top(ordering);
}

static void close_ordering(struct pf_consumer *consumer)
{
    struct ordering *ordering = (struct ordering *)consumer;
    size_t top = ordering->order->top, count = top ? PF_MIN(top, ordering->count) : ordering->count;
    pf_sorter_rewind(ordering->sorter, PF_READ_ONCE);
    for (size_t i = 0; i < count; i++) {
        struct pf_slice payload = pf_sorter_next(ordering->sorter)->payload;
        struct pf_record record;
        take_tail(&payload);
        pf_unpack(ordering->pack, payload, &record);
        pf_put(ordering->out, &record);
        pf_pack_tidy(ordering->pack);
    }
    pf_sorter_free(ordering->sorter);
    pf_spool_free(ordering->spool);
    pf_pack_free(ordering->pack);
    free(ordering->bytes.bytes);
    free(ordering->scratch.bytes);
    free(ordering->cutoff.bytes);
    free(ordering);
}

struct pf_consumer *pf_ordering_open(struct pf_order *order, struct pf_spill spill,
                                     struct pf_consumer *out)
{
    struct ordering *ordering = PF_NEW(struct ordering);
    size_t pool_budget = spill.memory / POOL_SHARE;
    if (order->top && order->top < pool_budget / POOL_PER_RECORD)
        pool_budget = PF_MIN(pool_budget, LEAST_POOL + order->top * POOL_PER_RECORD);
    spill.memory -= pool_budget;
    *ordering = (struct ordering){.consumer = {.put = put, .close = close_ordering},
                                  .out = out,
                                  .order = order,
                                  .spool = pf_spool_new(spill),
                                  .pack = pf_pack_new(pool_budget, false)};
    ordering->sorter = pf_sorter_new(ordering->spool, compare_tails);
    return &ordering->consumer;
}
