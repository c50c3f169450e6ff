/* The reducer merges the rows of saved profiles. */
#include "profile/reducing.h"

/* Groups that differ only by their tracks cover separate time, so their totals add up. */
static void check_keys(struct pf_reducer *reducer, const struct pf_record *row, const char *by)
{
    struct pf_fields saved = pf_fields_parse(by);
    if (!reducer->asked.by && strcmp(by, reducer->by) != 0)
        pf_fail("one profile is by %s and another by %s; name the keys that they share with --by",
                reducer->by, by);
    for (size_t i = 0; i < reducer->keys.count; i++) {
        const char *name = reducer->keys.items[i].name;
        if (pf_schema_find(row->schema, pf_slice_of(name)) < 0)
            pf_fail("a saved profile is by %s and has no %s; make it with pf-reduce -b --by %s", by,
                    name, reducer->by);
    }
    for (const struct pf_field *key = saved.items; key < saved.items + saved.count; key++)
        if (!pf_has_key(&reducer->keys, key->name) && !pf_is_of_track(key) &&
            !(pf_is_of_path(key) && pf_has_key(&reducer->keys, "path")))
            pf_reducer_lose_total(reducer, "groups that may overlap in time were joined across ",
                                  key->name);
    pf_fields_release(&saved);
}

static void refuse_trimmed(const char *const *labels)
{
    if (*labels[PF_SAVED_TRIMMED])
        pf_fail("a profile that --top has trimmed cannot be merged; give --top to the last stage");
}

static void admit_saved(struct pf_reducer *reducer, const struct pf_record *row,
                        const char *const *labels)
{
    refuse_trimmed(labels);
    if (strcmp(labels[PF_SAVED_VALUE], reducer->value) != 0)
        pf_fail("a profile of %s cannot be merged with one of %s", labels[PF_SAVED_VALUE],
                reducer->value);
    if (!reducer->groups && *labels[PF_SAVED_STATS]) {
        reducer->saved_stats = pf_copy_string(pf_slice_of(labels[PF_SAVED_STATS]));
        reducer->wants_spread |= !reducer->asked.only_adds;
    }
    if (!reducer->groups)
        pf_reducer_start(reducer, labels[PF_SAVED_BY]);
    reducer->lacks_self |= *labels[PF_SAVED_SELF_FLAW] != 0;
    if (*labels[PF_SAVED_TOTAL_FLAW] || reducer->lacks_self)
        pf_reducer_lose_total(reducer, labels[PF_SAVED_TOTAL_FLAW], "");
    check_keys(reducer, row, labels[PF_SAVED_BY]);
}

/* The flags that say where a saved row ran. They are 0 for device work in a profile that lacks the
 * column PF_ON, so that the merged profile lacks it too. */
static unsigned place_of_saved(const struct pf_reducer *reducer, const struct pf_record *row,
                               const struct pf_saved_row *saved)
{
    unsigned place = pf_place_flags(pf_saved_flags(saved->figures));
    bool is_told = reducer->asked.only_adds || !(place & PF_ON_DEVICE) ||
                   pf_schema_find(row->schema, pf_slice_of(PF_ON)) >= 0;
    return is_told ? place : 0;
}

/* A column of a profile is measured like a field of any record. Where it is only added up, the row
 * still stands for its calls. */
static void measure_saved(struct pf_reducer *reducer, const struct pf_record *row,
                          const struct pf_saved_row *saved)
{
    bool is_first = !reducer->groups;
    struct pf_group *group =
        pf_reducer_add_value(reducer, row, place_of_saved(reducer, row, saved));
    if (group && reducer->asked.only_adds) {
        struct pf_stats calls = PF_NO_FIGURES;
        refuse_trimmed(saved->labels);
        pf_stats_merge_saved(&calls, saved->figures, false, &reducer->groups->arena);
        group->figures.count--;
        pf_stats_merge(
            &group->figures,
            &(struct pf_stats){.count = calls.count, .min = PF_NO_MIN, .max = -PF_NO_MIN});
    } else if (group && is_first && reducer->measured.builtin != PF_FIELD_OTHER) {
        pf_note(
            "the profile was saved without --value %s, so its rows are measured, and not the calls",
            reducer->value);
    }
}

void pf_reducer_add_saved(struct pf_reducer *reducer, const struct pf_record *row,
                          const struct pf_saved_row *saved)
{
    const char *asked = reducer->asked.value, *value = saved->labels[PF_SAVED_VALUE];
    if (!reducer->groups && (!asked || (reducer->adds_self && strcmp(value, "self") == 0))) {
        reducer->adds_self = false;
        pf_reducer_measure(reducer, value);
    }
    if (asked && !reducer->measures_spans && strcmp(value, reducer->value) != 0) {
        measure_saved(reducer, row, saved);
        return;
    }
    if (!saved->is_like_last)
        admit_saved(reducer, row, saved->labels);
    struct pf_stats *figures =
        &pf_reducer_find_group(reducer, row, place_of_saved(reducer, row, saved))->figures;
    pf_stats_merge_saved(figures, saved->figures, reducer->wants_spread, &reducer->groups->arena);
    reducer->has_tallies |= figures->flags & PF_LACKS_SELF;
    *(figures->flags & PF_NOT_TIMES ? &reducer->has_plain_numbers : &reducer->has_times) = true;
}
