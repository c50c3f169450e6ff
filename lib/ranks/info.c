/* Keeps an entry for each file mark. At the end it sorts them by rank, which brings out shared and
 * missing ranks, and compares each file's times with the medians. */
#include "ranks/info.h"

#include "base/number.h"
#include "record/mark.h"

/* The gravest first. */
enum problem {
    UNREADABLE,
    CUT,
    SKIPPED,
    MISSING,
    OTHER_CLOCK,
    ENDS_EARLY,
    NO_EVENTS,
    SHARED_RANK,
    PROBLEMS
};

static const char *const problem_names[PROBLEMS] = {
    "unreadable",       "cut short",  "partly unreadable", "missing",
    "on another clock", "ends early", "without events",    "sharing a rank",
};

/* Times that differ by less than one part in so many of the run's length count as alike. */
enum { TOLERANCE = 10 };

struct entry {
    struct pf_file_facts facts;
    int64_t missing;   /* for an entry that is no file: how many ranks, from `facts.rank` on */
    unsigned problems; /* a bit for each */
};

struct info {
    struct pf_consumer consumer, *out;
    enum pf_info_rows rows;
    struct pf_pool *pool;
    PF_LIST(struct entry) entries;
    int64_t world_size; /* as the files tell it; 0 if none does */
    int64_t first_rank; /* 0 or 1 */
    bool has_unnested;
};

static bool is_trace(const struct entry *entry)
{
    return entry->facts.holds == PF_HOLDS_CALLS;
}

static bool has_times(const struct entry *entry)
{
    return entry->facts.first <= entry->facts.last;
}

static void learn_world_size(struct info *info, int64_t size)
{
    if (size > info->world_size && size - 1 <= PF_RANK_LIMIT)
        info->world_size = size;
}

/* A name such as trace-3-of-8 tells the size, and trace-8-of-8 that the count starts at 1. */
static void read_size_in_name(struct info *info, const struct pf_file_facts *facts)
{
    const char *name = basename(facts->file), *of = strcasestr(name, "-of-");
    int64_t size;
    of = of ? of : strcasestr(name, "_of_");
    if (!of || !pf_parse_integer((struct pf_slice){of + 4, strspn(of + 4, "0123456789")}, &size))
        return;
    learn_world_size(info, size);
    info->first_rank |= size && facts->rank == size && !facts->rank_is_place;
}

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct info *info = (struct info *)consumer;
    struct pf_file_facts facts;
    if (record->kind != PF_MARK || !pf_read_file_mark(record, &facts))
        return;
    read_size_in_name(info, &facts);
    learn_world_size(info, facts.world_size);
    facts.file = pf_pool_string(info->pool, facts.file)->bytes;
    facts.format = pf_pool_string(info->pool, facts.format)->bytes;
    PF_PUSH(info->entries) = (struct entry){.facts = facts};
    info->has_unnested |= !facts.is_nested;
}

/* Only marks matter, and no batch has any. */
static void skip_batch(struct pf_consumer *consumer, struct pf_batch *batch)
{
    (void)consumer;
    (void)batch;
}

static int by_rank(const void *left, const void *right)
{
    const struct pf_file_facts *a = left, *b = right;
    return a->rank != b->rank ? PF_COMPARE(a->rank, b->rank) : strverscmp(a->file, b->file);
}

static int by_gravity(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    int a_gravest = __builtin_ctz(a->problems | 1U << PROBLEMS),
        b_gravest = __builtin_ctz(b->problems | 1U << PROBLEMS);
    return a_gravest != b_gravest ? a_gravest - b_gravest : by_rank(a, b);
}

static void find_own_problems(struct info *info)
{
    struct entry *previous_trace = NULL;
    for (size_t i = 0; i < info->entries.count; i++) {
        struct entry *entry = &info->entries.items[i];
        if (entry->facts.is_cut)
            entry->problems |= 1U << (entry->facts.records ? CUT : UNREADABLE);
        if (entry->facts.skipped)
            entry->problems |= 1U << SKIPPED;
        if (!is_trace(entry))
            continue;
        if (!has_times(entry) && !entry->problems)
            entry->problems |= 1U << NO_EVENTS;
        if (previous_trace && previous_trace->facts.rank == entry->facts.rank) {
            previous_trace->problems |= 1U << SHARED_RANK;
            entry->problems |= 1U << SHARED_RANK;
        }
        previous_trace = entry;
    }
}

static int by_value(const void *a, const void *b)
{
    return PF_COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

static int64_t nth_smallest(int64_t *values, size_t count, size_t n)
{
    qsort(values, count, sizeof *values, by_value);
    return values[n];
}

/* The files of one rank follow each other in time, so none of them covers the run. */
static bool is_comparable(const struct entry *entry)
{
    return is_trace(entry) && has_times(entry) && !(entry->problems & 1U << SHARED_RANK);
}

/* The run is taken to have the files' median start and median length. A job that is killed leaves
 * a file that looks whole in most formats, so only its early end gives it away. */
static void compare_times(struct info *info)
{
    struct entry *entries = info->entries.items;
    int64_t *starts = pf_allocate(2 * info->entries.count, sizeof *starts),
            *lengths = starts + info->entries.count;
    size_t count = 0;
    for (size_t i = 0; i < info->entries.count; i++) {
        if (is_comparable(&entries[i])) {
            starts[count] = entries[i].facts.first;
            lengths[count++] = entries[i].facts.last - entries[i].facts.first;
        }
    }
    pf_int start = count ? nth_smallest(starts, count, (count - 1) / 2) : 0,
           length = count ? nth_smallest(lengths, count, count / 2) : 0, slack = length / TOLERANCE;
    free(starts);

    for (size_t i = 0; i < info->entries.count; i++) {
        if (!is_comparable(&entries[i]))
            continue;
        pf_int first = entries[i].facts.first, last = entries[i].facts.last;
        pf_int late_start = first - start, late_end = last - start - length;
        bool is_apart = first > start + length || last < start;
        bool is_shifted =
            (late_start > slack && late_end > slack) || (late_start < -slack && late_end < -slack);
        if (is_apart || is_shifted)
            entries[i].problems |= 1U << OTHER_CLOCK;
        else if (late_end < -slack && !entries[i].facts.is_cut && !entries[i].facts.is_finished)
            entries[i].problems |= 1U << ENDS_EARLY;
    }
}

static void add_missing(struct info *info, int64_t from, int64_t to)
{
    if (from < to)
        PF_PUSH(info->entries) =
            (struct entry){.facts = {.file = "", .format = "", .rank = from, .first = 1},
                           .missing = to - from,
                           .problems = 1U << MISSING};
}

/* With only one rank in the input, the user has chosen it, so none counts as missing. */
static void find_missing_ranks(struct info *info)
{
    size_t files = info->entries.count, ranks = 0;
    int64_t expected = info->first_rank;
    for (size_t i = 0; i < files; i++) {
        struct pf_file_facts facts = info->entries.items[i].facts;
        /* A rank that is only a place in the list of files counts if damage hid the real one. */
        if (facts.rank < expected || (facts.rank_is_place && !facts.is_cut))
            continue;
        add_missing(info, expected, facts.rank);
        expected = facts.rank + 1;
        ranks += !facts.rank_is_place;
    }
    add_missing(info, expected, info->world_size);
    if (ranks < 2)
        info->entries.count = files;
}

static void tell_problem(const struct info *info, enum problem problem)
{
    const struct entry *first = NULL;
    long long count = 0;
    for (size_t i = info->entries.count; i--;) {
        if (info->entries.items[i].problems & 1U << problem) {
            first = &info->entries.items[i];
            count += PF_MAX(first->missing, 1);
        }
    }
    if (first && problem == MISSING)
        pf_note("missing: %lld rank%s, first rank %lld", count, pf_plural(count),
                (long long)first->facts.rank);
    else if (first)
        pf_note("%s: %lld file%s, first %s", problem_names[problem], count, pf_plural(count),
                first->facts.file);
}

static void describe_problems(const struct entry *entry, struct pf_buffer *text)
{
    text->size = 0;
    for (size_t i = 0; i < PROBLEMS; i++)
        if (entry->problems & 1U << i)
            pf_append_format(text, "%s%s", text->size ? ", " : "", problem_names[i]);
    if (entry->missing > 1)
        pf_append_format(text, " up to rank %lld",
                         (long long)(entry->facts.rank + entry->missing - 1));
}

static void set_fact(struct pf_row_builder *row, const char *name, bool is_known,
                     struct pf_value value)
{
    pf_row_builder_set(row, name, is_known ? value : pf_none());
}

static void put_row(const struct info *info, const struct entry *entry, struct pf_row_builder *row,
                    const char *problems)
{
    const struct pf_file_facts *facts = &entry->facts;
    bool is_file = !entry->missing;
    pf_row_builder_start(row);
    pf_row_builder_set(row, "rank", pf_integer(facts->rank));
    pf_row_builder_set_string(row, "file", facts->file);
    pf_row_builder_set_string(row, "format", facts->format);
    set_fact(row, "records", is_file, pf_integer(facts->records));
    set_fact(row, "ts", has_times(entry), pf_time(facts->first));
    set_fact(row, "dur", has_times(entry), pf_time((pf_int)facts->last - facts->first));
    if (!info->has_unnested) {
        set_fact(row, "tracks", is_file, pf_integer(facts->tracks));
        set_fact(row, "spans", is_file, pf_integer(facts->spans));
        set_fact(row, "open", is_file, pf_integer(facts->open_spans));
        set_fact(row, "overlaps", is_file,
                 pf_integer((pf_int)facts->overlaps + facts->device_overlaps));
        set_fact(row, "unmatched", is_file, pf_integer(facts->unmatched_ends));
    }
    set_fact(row, "mended", is_file, pf_integer(facts->mended));
    set_fact(row, "skipped", is_file, pf_integer(facts->skipped));
    pf_row_builder_set_string(row, "problem", problems);
    struct pf_record record = {.kind = PF_ROW};
    pf_row_builder_finish(row, &record);
    pf_put(info->out, &record);
}

static void sort_entries(struct info *info, int (*compare)(const void *, const void *))
{
    qsort(info->entries.items, info->entries.count, sizeof(struct entry), compare);
}

static void report(struct info *info)
{
    sort_entries(info, by_rank);
    find_own_problems(info);
    compare_times(info);
    find_missing_ranks(info);
    sort_entries(info, info->rows == PF_INFO_BY_RANK ? by_rank : by_gravity);

    struct pf_row_builder row = {0};
    struct pf_buffer problems = {0};
    for (size_t i = 0; i < info->entries.count; i++) {
        const struct entry *entry = &info->entries.items[i];
        describe_problems(entry, &problems);
        if (entry->problems || info->rows != PF_INFO_PROBLEMS_ONLY)
            put_row(info, entry, &row, pf_buffer_string(&problems));
    }
    free(problems.bytes);
    pf_row_builder_release(&row);
    for (enum problem problem = 0; problem < PROBLEMS; problem++)
        tell_problem(info, problem);
}

static void close_info(struct pf_consumer *consumer)
{
    struct info *info = (struct info *)consumer;
    if (info->entries.count)
        report(info);
    pf_pool_free(info->pool);
    free(info->entries.items);
    free(info);
}

struct pf_consumer *pf_info_open(enum pf_info_rows rows, struct pf_consumer *out)
{
    struct info *info = PF_NEW(struct info);
    *info = (struct info){{.put = put, .close = close_info, .put_batch = skip_batch},
                          out,
                          rows,
                          .pool = pf_pool_new()};
    return &info->consumer;
}
