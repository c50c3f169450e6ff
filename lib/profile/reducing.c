/* Finds the group of a span, a tally or a number, and adds that to it. */
#include "profile/reducing.h"

#include <math.h>

#include "base/number.h"
#include "profile/numbered.h"

enum { POOL_SIZE = 256 * 1024 };
/* Each dropped caller of each span takes a step, so a deep stack would take the square of its
 * depth. Past this many in a row, sums stand in for totals. */
enum { MOST_DROPPED_CALLERS = 1000 };

void pf_reducer_lose_total(struct pf_reducer *reducer, const char *reason, const char *detail)
{
    if (reducer->total_flaw)
        return;
    struct pf_buffer flaw = {0};
    pf_append_format(&flaw, "%s%s", reason, detail);
    reducer->total_flaw = flaw.bytes;
}

static void lose_nesting(struct pf_reducer *reducer)
{
    reducer->lacks_self = true;
    pf_reducer_lose_total(reducer, "the spans are not nested (put pf-nest in front)", "");
}

/* Numbers other than spans have no total or self. Nobody expects those, so no note tells of it. */
static void have_only_sum(struct pf_reducer *reducer)
{
    reducer->lacks_self = true;
    pf_reducer_lose_total(reducer, "", "");
}

void pf_reducer_measure(struct pf_reducer *reducer, const char *value)
{
    pf_field_release(&reducer->measured);
    pf_field_init(&reducer->measured, pf_slice_of(value));
    reducer->value = reducer->measured.name;
    reducer->measures_spans = reducer->measured.builtin == PF_FIELD_DUR;
}

void pf_reducer_start(struct pf_reducer *reducer, const char *by)
{
    reducer->by = pf_copy_string(pf_slice_of(reducer->asked.by ? reducer->asked.by : by));
    reducer->keys = pf_fields_parse(reducer->by);
    reducer->key_values = pf_allocate(reducer->keys.count + 1, sizeof(struct pf_value));
    reducer->groups =
        pf_groups_new(reducer->keys.count + reducer->asked.separates_devices, reducer->spill);
    reducer->lacks_self = !reducer->measures_spans;
    reducer->label = PF_FIELD_NAME;
    reducer->knows_callers = true;
    for (size_t i = 0; i < reducer->keys.count; i++) {
        const struct pf_field *key = &reducer->keys.items[i];
        if (pf_has_key(&(struct pf_fields){reducer->keys.items, i, i}, key->name))
            pf_misuse("%s is named twice among the keys", key->name);
        reducer->knows_callers &=
            pf_is_of_track(key) || pf_is_of_path(key) || strcmp(key->name, PF_DEVICE) == 0;
        if (pf_is_of_track(key))
            reducer->track_mask = UINT64_MAX;
        else if (key->builtin == PF_FIELD_CAT)
            reducer->cat_mask = UINT64_MAX;
        else if (!pf_is_of_path(key))
            reducer->label = PF_FIELD_OTHER;
        else if (key->builtin != PF_FIELD_NAME && reducer->label == PF_FIELD_NAME)
            reducer->label = PF_FIELD_PATH;
    }
}

/* 2.0 and 2 are one key. */
static struct pf_value as_key(struct pf_value value)
{
    bool is_whole =
        value.type == PF_REAL && fabs(value.real) < 0x1p63 && value.real == trunc(value.real);
    return is_whole ? pf_integer((int64_t)value.real) : value;
}

static struct pf_value without_number(struct pf_reducer *reducer, struct pf_value name)
{
    struct pf_slice stem = pf_unnumbered(pf_text_slice(name.text));
    if (stem.size == name.text->size)
        return name;
    if (pf_pool_size(reducer->names) > POOL_SIZE)
        pf_pool_clear(reducer->names);
    reducer->name.size = 0;
    pf_append(&reducer->name, stem);
    pf_append_byte(&reducer->name, 'N');
    return pf_text(pf_pool_text(reducer->names, pf_buffer_slice(&reducer->name)));
}

static struct pf_value key_of(struct pf_reducer *reducer, struct pf_field *key,
                              const struct pf_record *record)
{
    struct pf_value value = pf_field_get(key, record);
    if (reducer->asked.merges_numbered && key->builtin == PF_FIELD_NAME && value.type == PF_TEXT)
        return without_number(reducer, value);
    return as_key(value);
}

/* The pf_stats_flag bits that say where a record ran. */
PF_INLINE unsigned place_of(struct pf_reducer *reducer, const struct pf_record *record)
{
    if (!record->schema->count || !pf_is_event(record))
        return PF_ON_HOST;
    struct pf_value device = pf_field_search(&reducer->device, record);
    if (device.type == PF_NONE)
        return PF_ON_HOST;
    struct pf_value class = pf_field_search(&reducer->class, record);
    return pf_device_flags(device,
                           class.type == PF_TEXT ? pf_text_slice(class.text) : pf_slice_of(""));
}

struct pf_group *pf_reducer_find_group(struct pf_reducer *reducer, const struct pf_record *record,
                                       unsigned place)
{
    if (!reducer->groups)
        pf_reducer_start(reducer, "name");
    if (pf_groups_are_full(reducer->groups) && !reducer->is_charging) {
        pf_groups_spill(reducer->groups, reducer->track_number, reducer->now);
        memset(reducer->memos, 0, sizeof reducer->memos);
    }
    for (size_t i = 0; i < reducer->keys.count; i++)
        reducer->key_values[i] = key_of(reducer, &reducer->keys.items[i], record);
    reducer->key_values[reducer->keys.count] = pf_integer(place & PF_ON_DEVICE);
    reducer->has_devices |= reducer->asked.separates_devices && place & PF_ON_DEVICE;
    struct pf_group *group = pf_groups_find(reducer->groups, reducer->key_values);
    group->figures.flags |= place;
    reducer->places |= place;
    return group;
}

inline struct pf_group *pf_reducer_group_of_event(struct pf_reducer *reducer,
                                                  const struct pf_record *event)
{
    bool by_path = reducer->label == PF_FIELD_PATH;
    unsigned place = place_of(reducer, event);
    if (reducer->label == PF_FIELD_OTHER || (by_path && !event->path))
        return pf_reducer_find_group(reducer, event, place);
    uint64_t label = by_path ? event->path->atom.serial : event->name->atom.serial;
    uint64_t track = event->track->atom.serial & reducer->track_mask;
    uint64_t cat = event->cat->atom.serial & reducer->cat_mask;
    struct pf_reducer_memo *memo = &reducer->memos[label % PF_REDUCER_MEMOS];
    if (PF_UNLIKELY(memo->label != label || memo->track != track || memo->cat != cat ||
                    memo->place != place))
        *memo = (struct pf_reducer_memo){label, track, cat, place,
                                         pf_reducer_find_group(reducer, event, place)};
    return memo->group;
}

/* Tracks come whole, one after the other, so a count of them tells each from all before it. */
static void enter_track(struct pf_reducer *reducer, const struct pf_track *track)
{
    if (!reducer->groups)
        pf_reducer_start(reducer, "name");
    reducer->track_serial = track->atom.serial;
    reducer->has_times = true;
    if (!track->is_nested) {
        lose_nesting(reducer);
    } else if (reducer->loose_cause) {
        pf_reducer_lose_total(reducer, "the records were ", reducer->loose_cause);
    } else if (pf_adopt_track(reducer->tracks, track) != reducer->track) {
        if (pf_pool_size(reducer->tracks) > POOL_SIZE)
            pf_pool_clear(reducer->tracks);
        reducer->track = pf_adopt_track(reducer->tracks, track);
        reducer->track_number++;
        reducer->now = INT64_MIN;
    }
}

inline void pf_reducer_add_to_spread(struct pf_reducer *reducer, struct pf_group *group,
                                     const struct pf_value *number)
{
    pf_stats_add_to_spread(&group->figures, number, &reducer->groups->arena);
    /* Sketches can fill the memory with no new group. Forgetting the memos sends the next record
     * through pf_reducer_find_group(), which spills. */
    if (PF_UNLIKELY(pf_groups_are_full(reducer->groups)))
        memset(reducer->memos, 0, sizeof reducer->memos);
}

PF_INLINE void cover(const struct pf_reducer *reducer, struct pf_group *group,
                     const struct pf_record *span)
{
    pf_group_cover(group, reducer->track_number, span->ts, span->ts + span->dur);
}

/* A caller that was dropped ran at least while `span` did. */
static void fill_callers(struct pf_reducer *reducer, const struct pf_record *span)
{
    pf_stack_push(&reducer->stack, span);
    size_t dropped = pf_stack_gap(&reducer->stack);
    if (dropped > MOST_DROPPED_CALLERS)
        pf_reducer_lose_total(reducer, "", "");
    for (struct pf_record caller = *span; dropped-- && !reducer->total_flaw;) {
        caller.path = caller.path->parent;
        cover(reducer, pf_reducer_group_of_event(reducer, &caller), &caller);
    }
}

/* Recursive callers share a group, which is charged once. */
static void charge(void *context, const struct pf_record *wait)
{
    struct pf_reducer *reducer = context;
    struct pf_group *group = pf_reducer_group_of_event(reducer, wait);
    if (group->last_wait != reducer->wait_number)
        group->figures.waiting += wait->dur;
    group->last_wait = reducer->wait_number;
}

static void count_wait(struct pf_reducer *reducer, const struct pf_record *span)
{
    bool has_callers = reducer->knows_callers && !reducer->total_flaw && span->path;
    if (!pf_waits_take(&reducer->waits, span, has_callers))
        return;
    reducer->wait_number++;
    reducer->is_charging = true;
    struct pf_record wait = pf_waiting_part(&reducer->waits, span);
    charge(reducer, &wait);
    if (has_callers)
        pf_waits_visit_callers(&reducer->waits, &wait, charge, reducer);
    reducer->is_charging = false;
}

inline void pf_reducer_advance_to(struct pf_reducer *reducer, const struct pf_record *span)
{
    if (PF_UNLIKELY(span->track->atom.serial != reducer->track_serial))
        enter_track(reducer, span->track);
    if (PF_UNLIKELY(!reducer->total_flaw && span->ts < reducer->now))
        pf_reducer_lose_total(reducer, "the records were ", "out of order");
    reducer->now = span->ts;
}

void pf_reducer_add_span(struct pf_reducer *reducer, const struct pf_record *span)
{
    pf_reducer_advance_to(reducer, span);
    if (reducer->asked.fills_callers && !reducer->total_flaw && span->path)
        fill_callers(reducer, span);

    struct pf_group *group = pf_reducer_group_of_event(reducer, span);
    cover(reducer, group, span);
    group->figures.self += span->self;
    pf_stats_add_whole(&group->figures, span->dur);
    if (reducer->wants_spread)
        pf_reducer_add_to_spread(reducer, group,
                                 &(struct pf_value){.type = PF_TIME, .integer = span->dur});
    if (reducer->asked.counts_waits)
        count_wait(reducer, span);
}

void pf_reducer_add_tally(struct pf_reducer *reducer, const struct pf_record *tally)
{
    struct pf_value count = pf_record_get(tally, "count"), sum = pf_record_get(tally, "sum"),
                    min = pf_record_get(tally, "min"), max = pf_record_get(tally, "max");
    if (count.type != PF_INTEGER || sum.type != PF_TIME)
        pf_fail("the tally of '%.*s' has no count or no sum", PF_SHOW(pf_text_slice(tally->name)));
    bool has_range = min.type == PF_TIME && max.type == PF_TIME && count.integer;
    struct pf_stats figures = {
        .count = (int64_t)count.integer,
        .sum = sum.integer,
        .total = sum.integer,
        .self = sum.integer, /* at most */
        .min = has_range ? min.integer : PF_NO_MIN,
        .max = has_range ? max.integer : -PF_NO_MIN,
        .flags =
            PF_LACKS_SELF | PF_LACKS_SPREAD | (has_range || !count.integer ? 0 : PF_LACKS_RANGE),
    };
    pf_stats_merge(&pf_reducer_find_group(reducer, tally, place_of(reducer, tally))->figures,
                   &figures);
    reducer->has_tallies = reducer->has_times = true;
    if (!tally->track->is_nested)
        have_only_sum(reducer);
}

inline void pf_reducer_expect_value(struct pf_reducer *reducer, enum pf_type type)
{
    if (!reducer->groups)
        pf_reducer_start(reducer, "name");
    *(type == PF_TIME ? &reducer->has_times : &reducer->has_plain_numbers) = true;
    have_only_sum(reducer);
}

struct pf_group *pf_reducer_add_value(struct pf_reducer *reducer, const struct pf_record *record,
                                      unsigned place)
{
    struct pf_value number;
    if (!pf_to_number(pf_field_get(&reducer->measured, record), &number) ||
        (number.type == PF_REAL && !isfinite(number.real)))
        return NULL;
    pf_reducer_expect_value(reducer, number.type);
    struct pf_group *group = pf_is_event(record) ? pf_reducer_group_of_event(reducer, record)
                                                 : pf_reducer_find_group(reducer, record, place);
    pf_stats_add(&group->figures, number, &reducer->groups->arena);
    if (reducer->wants_spread)
        pf_reducer_add_to_spread(reducer, group, &number);
    return group;
}
