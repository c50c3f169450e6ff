#include "profile/reducer.h"

#include <stdio.h>

#include "profile/reducing.h"
#include "record/mark.h"

unsigned pf_grouping_relies_on(struct pf_grouping grouping)
{
    struct pf_fields keys = pf_fields_parse(grouping.by ? grouping.by : "name");
    pf_field_init(&PF_PUSH(keys), pf_slice_of(grouping.value ? grouping.value : "dur"));
    unsigned facts = pf_fields_rely_on(&keys);
    pf_fields_release(&keys);
    return facts;
}

const struct pf_text *pf_where_run(struct pf_pool *pool, unsigned flags)
{
    if (!(flags & PF_ON_DEVICE) || flags & PF_ON_HOST)
        return pf_pool_string(pool, flags & PF_ON_DEVICE ? "both" : "host");
    char label[24] = "GPUs";
    if (pf_only_device(flags) >= 0)
        snprintf(label, sizeof label, "GPU %d", pf_only_device(flags));
    return pf_pool_string(pool, label);
}

static void handle_mark(struct pf_reducer *reducer, const struct pf_record *mark)
{
    /* Spans that are out of order have no total. A saved row brings its own, so the loss waits
     * until a span comes. */
    if (pf_is_mark(mark, PF_MARK_LOOSE) && !reducer->loose_cause)
        reducer->loose_cause = pf_copy_string(pf_slice_of(pf_loose_cause(mark)));
    if (pf_is_mark(mark, PF_MARK_FILE)) { /* the same file may come again */
        reducer->track = NULL;
        pf_stack_clear(&reducer->stack);
        pf_stack_clear(&reducer->waits.stack);
        reducer->files++;
    }
    reducer->track_serial = 0;
}

PF_NOINLINE void add_other(struct pf_reducer *reducer, const struct pf_record *record)
{
    struct pf_saved_row saved;
    if (record->kind == PF_MARK)
        handle_mark(reducer, record);
    else if (record->kind == PF_RANGE)
        reducer->has_ranges = true;
    else if (record->kind == PF_ROW && pf_read_saved_row(&reducer->layout, record, &saved))
        pf_reducer_add_saved(reducer, record, &saved);
    else if (record->kind == PF_TALLY && reducer->measures_spans)
        pf_reducer_add_tally(reducer, record);
    else if (!pf_reducer_add_value(reducer, record, PF_ON_HOST))
        reducer->has_bare_rows |= record->kind == PF_ROW;
}

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct pf_reducer *reducer = (struct pf_reducer *)consumer;
    if (PF_LIKELY(record->kind == PF_SPAN && reducer->measures_spans && !pf_is_unpaired(record)))
        pf_reducer_add_span(reducer, record);
    else
        add_other(reducer, record);
}

static void close_reducer(struct pf_consumer *consumer)
{
    struct pf_reducer *reducer = (struct pf_reducer *)consumer;
    if (reducer->groups)
        pf_groups_free(reducer->groups);
    pf_fields_release(&reducer->keys);
    pf_field_release(&reducer->measured);
    pf_field_release(&reducer->device);
    pf_field_release(&reducer->class);
    pf_stack_release(&reducer->stack);
    pf_waits_release(&reducer->waits);
    pf_rows_release(&reducer->rows);
    pf_rows_release(&reducer->pathless_rows);
    pf_pool_free(reducer->tracks);
    pf_pool_free(reducer->names);
    free(reducer->name.bytes);
    free(reducer->key_values);
    free(reducer->by);
    free(reducer->saved_stats);
    free(reducer->total_flaw);
    free(reducer->loose_cause);
    free(reducer);
}

struct pf_reducer *pf_reducer_new(struct pf_grouping grouping, struct pf_spill spill)
{
    struct pf_reducer *reducer = PF_NEW(struct pf_reducer);
    reducer->consumer = (struct pf_consumer){.put = put, .close = close_reducer};
    reducer->asked = grouping;
    reducer->pathless_rows.skips_paths = true;
    reducer->spill = spill;
    reducer->tracks = pf_pool_new();
    reducer->names = pf_pool_new();
    pf_waits_init(&reducer->waits);
    pf_field_init_exact(&reducer->device, pf_slice_of(PF_DEVICE));
    pf_field_init_exact(&reducer->class, pf_slice_of(PF_CLASS));
    /* These may be absent, so no near name need be sought for a message. */
    reducer->device.was_found = reducer->class.was_found = true;
    pf_reducer_measure(reducer, grouping.value ? grouping.value : "dur");
    /* A profile of durations has the sum of self times too, so a saved one will serve. */
    reducer->adds_self = grouping.only_adds && reducer->measured.builtin == PF_FIELD_SELF;
    if (reducer->adds_self)
        pf_reducer_measure(reducer, "dur");
    reducer->wants_spread = grouping.wants_spread;
    pf_reducer_offer_partials(reducer);
    return reducer;
}

bool pf_reducer_finish(struct pf_reducer *reducer)
{
    pf_fields_require(&reducer->keys);
    if (reducer->has_times && reducer->has_plain_numbers && !reducer->asked.is_quiet)
        pf_fail("%s is a time in some records and a plain number in others; give them all a unit "
                "with pf-where --set, or select one kind",
                reducer->value);
    if (reducer->groups || reducer->asked.is_quiet)
        return reducer->groups;
    if (reducer->measures_spans && reducer->has_bare_rows) {
        pf_fail("the input's rows are no spans, and no saved profile with its hidden fields; "
                "pf-reduce --value FIELD measures other records");
    } else if (reducer->measures_spans && reducer->has_ranges) {
        pf_note("the input has no spans, and ranges count in no profile");
    } else if (reducer->measures_spans) {
        pf_note("the input has no spans; pf-reduce --value FIELD measures other records");
    } else {
        pf_field_require(&reducer->measured);
        pf_note("no record has a number in %s", reducer->value);
    }
    return false;
}

enum pf_statistic pf_reducer_total(const struct pf_reducer *reducer)
{
    if (reducer->adds_self && reducer->lacks_self)
        pf_fail_unnested("self");
    if (reducer->adds_self)
        return PF_STAT_SELF;
    return reducer->total_flaw ? PF_STAT_SUM : PF_STAT_TOTAL;
}

bool pf_reducer_note_flaw(const struct pf_reducer *reducer)
{
    const char *flaw = reducer->total_flaw;
    if (reducer->asked.is_quiet || !(reducer->adds_self ? reducer->has_tallies : flaw && *flaw))
        return false;
    if (reducer->adds_self)
        pf_note("a tally tells no self time, so the groups that hold one are left out");
    else
        pf_note("%s, so sum takes the place of total", flaw);
    return true;
}
