#include "stream/shard.h"

enum fault { MISSING, DOUBLED, UNFINISHED, FAULTS };

struct fault_tally {
    int64_t count, first;
};

void pf_put_shard_mark(struct pf_consumer *out, const char *topic, struct pf_shard shard)
{
    struct pf_row_builder row_builder = {0};
    pf_mark_start(&row_builder, topic);
    pf_row_builder_set(&row_builder, "list", pf_integer(shard.list));
    pf_row_builder_set(&row_builder, "index", pf_integer(shard.index));
    pf_row_builder_set(&row_builder, "count", pf_integer(shard.count));
    pf_mark_put(&row_builder, out);
    pf_row_builder_release(&row_builder);
}

static int64_t integer_field(const struct pf_record *mark, const char *name)
{
    struct pf_value value = pf_record_get(mark, name);
    return value.type == PF_INTEGER ? (int64_t)value.integer : -1;
}

bool pf_shard_set_enter(struct pf_shard_set *shards, const struct pf_record *mark)
{
    bool is_end = pf_is_mark(mark, PF_MARK_SHARD_END);
    if (!is_end && !pf_is_mark(mark, PF_MARK_SHARD_START))
        return false;
    struct pf_shard shard = {integer_field(mark, "list"), integer_field(mark, "index"),
                             integer_field(mark, "count")};
    if (shard.index < 0 || shard.index >= shard.count)
        pf_fail("the stream is corrupt: a mark names a shard that cannot exist");
    PF_PUSH(*shards) = (struct pf_shard_entry){shard, is_end};
    return is_end;
}

void pf_shard_set_put_ends(const struct pf_shard_set *shards, struct pf_consumer *out)
{
    for (size_t i = 0; i < shards->count; i++)
        if (shards->items[i].is_end)
            pf_put_shard_mark(out, PF_MARK_SHARD_END, shards->items[i].shard);
}

static int compare_entries(const void *left, const void *right)
{
    const struct pf_shard *a = left, *b = right;
    if (a->list != b->list)
        return PF_COMPARE(a->list, b->list);
    return a->count != b->count ? PF_COMPARE(a->count, b->count) : PF_COMPARE(a->index, b->index);
}

static void add_faults(struct fault_tally *tally, int64_t first, int64_t count)
{
    if (!tally->count)
        tally->first = first;
    tally->count += count;
}

static void start_clause(struct pf_buffer *faults)
{
    pf_append_string(faults, faults->size ? "; " : "");
}

/* Audits the shards of one list that were cut one way, and returns the entry after them. */
static const struct pf_shard_entry *audit_set(const struct pf_shard_entry *entry,
                                              const struct pf_shard_entry *end,
                                              struct pf_buffer *faults)
{
    static const char *const words[FAULTS] = {"missing", "doubled", "unfinished"};
    struct fault_tally tallies[FAULTS] = {0};
    struct pf_shard set = entry->shard;
    int64_t expected = 0;
    while (entry < end && entry->shard.list == set.list && entry->shard.count == set.count) {
        struct pf_shard shard = entry->shard;
        size_t starts = 0, ends = 0;
        for (; entry < end && compare_entries(entry, &shard) == 0; entry++)
            ++*(entry->is_end ? &ends : &starts);
        add_faults(&tallies[MISSING], expected, shard.index - expected);
        add_faults(&tallies[DOUBLED], shard.index, starts > 1);
        add_faults(&tallies[UNFINISHED], shard.index, starts != ends);
        expected = shard.index + 1;
    }
    add_faults(&tallies[MISSING], expected, set.count - expected);

    for (size_t i = 0; i < FAULTS; i++) {
        if (!tallies[i].count)
            continue;
        start_clause(faults);
        pf_append_format(faults, "shard %lld of %lld ", (long long)tallies[i].first,
                         (long long)set.count);
        if (tallies[i].count > 1)
            pf_append_format(faults, "and %lld more ", (long long)tallies[i].count - 1);
        pf_append_format(faults, "%s %s", tallies[i].count > 1 ? "are" : "is", words[i]);
    }
    return entry;
}

size_t pf_shard_set_audit(struct pf_shard_set *shards, struct pf_buffer *faults)
{
    if (shards->audited == shards->count)
        return 0;
    struct pf_shard_entry *first = shards->items + shards->audited,
                          *end = shards->items + shards->count;
    qsort(first, (size_t)(end - first), sizeof *first, compare_entries);
    shards->audited = shards->count;

    size_t starts = 0;
    bool was_cut_twice = false;
    for (const struct pf_shard_entry *entry = first; entry < end; entry++)
        starts += !entry->is_end;
    for (const struct pf_shard_entry *set = first; set < end;) {
        set = audit_set(set, end, faults);
        was_cut_twice |= set < end && set->shard.list == set[-1].shard.list;
    }
    if (was_cut_twice) {
        start_clause(faults);
        pf_append_string(faults,
                         "the same files were shared out twice, among different numbers of tasks");
    } else if (faults->size && first->shard.list != end[-1].shard.list) {
        pf_append_string(faults, "; the tasks saw files of different names or sizes");
    }
    return starts;
}
