#include "analysis/lineup.h"

#include "model/field.h"
#include "store/sorter.h"

enum { NO_NUMBER = -1, UNFINISHED = -1 };

/* A payload of the first sorter. The name and the group follow it. */
struct stored_span {
    struct pf_turn turn;
    int64_t number;
    size_t name_size;
};

/* Two sorts: spans by series, rank and start, which numbers them; then each series by number. */
struct pf_lineup {
    struct pf_spool *spool;
    struct pf_sorter *spans, *turns;
    const struct pf_item *next_span, *next_turn;
    bool is_walking;
    struct pf_field group_field, number_field;
    struct pf_buffer text;
    struct pf_series series;
    struct pf_call call;
    PF_LIST(struct pf_turn) call_turns;
};

struct pf_lineup *pf_lineup_new(struct pf_spill spill)
{
    struct pf_lineup *lineup = PF_NEW(struct pf_lineup);
    lineup->spool = pf_spool_new(spill);
    lineup->spans = pf_sorter_new(lineup->spool, NULL);
    lineup->turns = pf_sorter_new(lineup->spool, NULL);
    pf_field_init_exact(&lineup->group_field, pf_slice_of(PF_ARGS "Process Group Name"));
    pf_field_init_exact(&lineup->number_field, pf_slice_of(PF_ARGS "Seq"));
    return lineup;
}

void pf_lineup_free(struct pf_lineup *lineup)
{
    pf_sorter_free(lineup->spans);
    pf_sorter_free(lineup->turns);
    pf_spool_free(lineup->spool);
    pf_field_release(&lineup->group_field);
    pf_field_release(&lineup->number_field);
    free(lineup->text.bytes);
    free(lineup->call_turns.items);
    free(lineup);
}

static int64_t stated_number(struct pf_lineup *lineup, const struct pf_record *span)
{
    struct pf_value number;
    bool is_stated = pf_to_number(pf_field_get(&lineup->number_field, span), &number) &&
                     number.type == PF_INTEGER && number.integer >= 0 &&
                     number.integer <= INT64_MAX;
    return is_stated ? (int64_t)number.integer : NO_NUMBER;
}

void pf_lineup_add(struct pf_lineup *lineup, const struct pf_record *span, size_t member)
{
    struct pf_slice group = pf_value_slice(pf_field_get(&lineup->group_field, span), &lineup->text);
    struct stored_span stored = {{member, span->is_open ? UNFINISHED : span->dur},
                                 stated_number(lineup, span),
                                 span->name->size};
    struct pf_buffer *payload = pf_sorter_begin(lineup->spans);
    pf_append(payload, (struct pf_slice){(const char *)&stored, sizeof stored});
    pf_append(payload, pf_text_slice(span->name));
    pf_append(payload, group);
    uint64_t series =
        pf_hash_mix(span->name->atom.hash, pf_hash(group) + (stored.number == NO_NUMBER));
    pf_sorter_add(lineup->spans,
                  (struct pf_key){series, (uint64_t)span->track->rank, pf_key_word(span->ts)});
}

static struct stored_span stored_in(const struct pf_item *item)
{
    struct stored_span stored;
    memcpy(&stored, item->payload.bytes, sizeof stored);
    return stored;
}

/* Numbers the calls of the next rank in a series, and returns their count. */
static struct pf_call_count take_rank(struct pf_lineup *lineup)
{
    pf_uint series_and_rank = pf_key_front(&lineup->next_span->key);
    struct pf_call_count count = {0, stored_in(lineup->next_span).turn.member};
    struct pf_key key = {.major = UINT64_MAX, .minor = lineup->next_span->key.middle};
    do {
        struct stored_span stored = stored_in(lineup->next_span);
        uint64_t number = (uint64_t)(stored.number == NO_NUMBER ? count.calls : stored.number);
        /* A large collective runs as several kernels with one sequence number. */
        key.middle = number == key.major ? key.middle + 1 : 0;
        key.major = number;
        pf_append(pf_sorter_begin(lineup->turns),
                  (struct pf_slice){(const char *)&stored.turn, sizeof stored.turn});
        pf_sorter_add(lineup->turns, key);
        count.calls++;
        lineup->next_span = pf_sorter_next(lineup->spans);
    } while (lineup->next_span && pf_key_front(&lineup->next_span->key) == series_and_rank);
    return count;
}

const struct pf_series *pf_lineup_next_series(struct pf_lineup *lineup)
{
    if (!lineup->is_walking) {
        pf_sorter_rewind(lineup->spans, PF_READ_ONCE);
        lineup->next_span = pf_sorter_next(lineup->spans);
        lineup->is_walking = true;
    }
    if (!lineup->next_span)
        return NULL;

    lineup->text.size = 0;
    pf_append(&lineup->text, pf_slice_from(lineup->next_span->payload, sizeof(struct stored_span)));
    struct pf_slice name = {lineup->text.bytes, stored_in(lineup->next_span).name_size};
    struct pf_series *series = &lineup->series;
    *series = (struct pf_series){name, pf_slice_from(pf_buffer_slice(&lineup->text), name.size),
                                 .fewest.calls = INT64_MAX};

    pf_sorter_clear(lineup->turns);
    for (uint64_t key = lineup->next_span->key.major;
         lineup->next_span && lineup->next_span->key.major == key; series->ranks++) {
        struct pf_call_count count = take_rank(lineup);
        if (count.calls < series->fewest.calls)
            series->fewest = count;
        if (count.calls > series->most.calls)
            series->most = count;
    }
    pf_sorter_rewind(lineup->turns, PF_READ_ONCE);
    lineup->next_turn = pf_sorter_next(lineup->turns);
    return series;
}

const struct pf_call *pf_lineup_next_call(struct pf_lineup *lineup)
{
    if (!lineup->next_turn)
        return NULL;
    struct pf_key key = lineup->next_turn->key;
    lineup->call_turns.count = 0;
    do {
        struct pf_turn turn;
        memcpy(&turn, lineup->next_turn->payload.bytes, sizeof turn);
        if (turn.dur != UNFINISHED)
            PF_PUSH(lineup->call_turns) = turn;
        lineup->next_turn = pf_sorter_next(lineup->turns);
    } while (lineup->next_turn && pf_key_front(&lineup->next_turn->key) == pf_key_front(&key));
    lineup->call =
        (struct pf_call){(int64_t)key.major, lineup->call_turns.items, lineup->call_turns.count};
    return &lineup->call;
}
