/* Sweeps through each group's stretches by their starts. All that have begun reach from the present
 * to their ends, so the latest end of each class tells what is running. */
#include "ranks/overlap.h"

#include "base/text.h"
#include "base/units.h"
#include "profile/reducer.h"
#include "ranks/class_time.h"
#include "record/row_builder.h"
#include "table/order.h"
#include "table/payload.h"

#define FIGURES "class covered exposed share bytes bandwidth"

enum idleness { HOST, LAUNCHED, UNKNOWN, IDLENESSES };

struct class
{
    struct pf_slice name;
    uint32_t number;
    int64_t until, covered, exposed;
    pf_int bytes;
    bool is_present, has_bytes;
};

typedef PF_LIST(struct class *) class_list; /* in their order of precedence */

struct overlap {
    struct pf_batch_relay relay;
    struct pf_consumer *out;
    struct pf_spill spill;
    struct pf_store *store;
    struct pf_class_times times;
    struct pf_row_builder row;

    struct class *classes; /* in their order of precedence */
    struct class **by_number;
    class_list running, present;
};

/* The sweep through one group. */
struct sweep {
    int64_t now, window, excluded;
    int64_t idle[IDLENESSES];
    bool has_host;
};

static int by_precedence(const void *first, const void *second)
{
    const struct class *a = first, *b = second;
    if (!a->number || !b->number)
        return PF_COMPARE(!a->number, !b->number);
    if (a->number <= PF_IO_CLASS || b->number <= PF_IO_CLASS)
        return PF_COMPARE(a->number, b->number);
    return pf_slice_compare(a->name, b->name);
}

static void order_classes(struct overlap *overlap)
{
    struct pf_entries names = pf_dict_entries(&overlap->times.classes);
    overlap->classes = pf_allocate(names.count, sizeof *overlap->classes);
    overlap->by_number = pf_allocate(names.count, sizeof *overlap->by_number);
    for (uint32_t i = 0; i < names.count; i++)
        overlap->classes[i] =
            (struct class){i ? pf_entry(&names, i) : pf_slice_of("other"), .number = i};
    qsort(overlap->classes, names.count, sizeof *overlap->classes, by_precedence);
    for (size_t i = 0; i < names.count; i++)
        overlap->by_number[overlap->classes[i].number] = &overlap->classes[i];
}

static void insert(class_list *list, struct class *class)
{
    size_t place = list->count;
    for (PF_PUSH(*list) = class; place && list->items[place - 1] > class; place--)
        list->items[place] = list->items[place - 1];
    list->items[place] = class;
}

/* Gives each moment up to `time` to the first class that runs in it. Stops where none does. */
static void advance(struct overlap *overlap, struct sweep *sweep, int64_t time)
{
    int64_t from = sweep->now;
    size_t kept = 0;
    for (size_t i = 0; i < overlap->running.count; i++) {
        struct class *class = overlap->running.items[i];
        int64_t until = PF_MIN(class->until, time);
        class->covered += until - from;
        class->exposed += PF_MAX(until - sweep->now, 0);
        sweep->now = PF_MAX(sweep->now, until);
        if (class->until > time)
            overlap->running.items[kept++] = class;
    }
    overlap->running.count = kept;
    sweep->window += sweep->now - from;
}

/* The stretch ends a gap. Until its launch began the device had nothing to run, as the host was
 * late. What pf-clip left out is no part of the window; on a device, that lay between the launches.
 */
static void count_gap(struct sweep *sweep, int64_t start, const struct pf_class_stretch *next)
{
    bool has_launch = next->launched != PF_UNKNOWN_LAUNCH;
    int64_t gap = start - sweep->now, excluded = PF_MAX(next->excluded - sweep->excluded, 0);
    gap -= has_launch && excluded ? gap : PF_MIN(excluded, gap);
    int64_t host =
        has_launch ? (int64_t)PF_MIN(PF_MAX((pf_int)next->launched - sweep->now, 0), gap) : 0;
    sweep->idle[HOST] += host;
    sweep->idle[has_launch ? LAUNCHED : UNKNOWN] += gap - host;
    sweep->window += gap;
}

/* Nobody knows what happened between two recordings, such as the cycles of a profiler. */
static bool is_recorded(const pf_windows *recordings, int64_t start, int64_t end)
{
    size_t place = pf_window_after(recordings, start);
    return place < recordings->count && recordings->items[place].start <= start &&
           end <= recordings->items[place].end;
}

static void take_stretch(struct overlap *overlap, struct sweep *sweep, int64_t start,
                         const struct pf_class_stretch *stretch)
{
    struct class *class = overlap->by_number[stretch->class];
    advance(overlap, sweep, start);
    if (sweep->now < start && is_recorded(&overlap->times.recordings, sweep->now, start))
        count_gap(sweep, start, stretch);
    sweep->now = start;
    sweep->excluded = PF_MAX(sweep->excluded, stretch->excluded);
    sweep->has_host |= !stretch->is_on_device;
    if (!class->is_present) {
        *class = (struct class){class->name, class->number, INT64_MIN, .is_present = true};
        insert(&overlap->present, class);
    }
    if (class->until <= start && stretch->end > start)
        insert(&overlap->running, class);
    class->until = PF_MAX(class->until, stretch->end);
    class->bytes += PF_MAX(stretch->bytes, 0);
    class->has_bytes |= stretch->bytes >= 0;
}

/* The row has the group's keys already. */
static void put_row(struct overlap *overlap, const struct class *class, int64_t window,
                    struct pf_consumer *out)
{
    struct pf_row_builder *row = &overlap->row;
    struct pf_record record = {.kind = PF_ROW};
    pf_row_builder_set(row, "class", pf_text(pf_pool_text(row->pool, class->name)));
    pf_row_builder_set(row, "covered", pf_time(class->covered));
    pf_row_builder_set(row, "exposed", pf_time(class->exposed));
    pf_row_builder_set(row, "share",
                       window ? pf_real((double)class->exposed / (double)window) : pf_none());
    pf_row_builder_set(row, "bytes", class->has_bytes ? pf_integer(class->bytes) : pf_none());
    pf_row_builder_set(row, "bandwidth",
                       class->has_bytes && class->covered
                           ? pf_integer(class->bytes * PF_SECOND / class->covered)
                           : pf_none());
    pf_row_builder_finish(row, &record);
    pf_put(out, &record);
}

static void put_idle_row(struct overlap *overlap, const char *name, int64_t time, int64_t window,
                         struct pf_consumer *out)
{
    put_row(overlap, &(struct class){pf_slice_of(name), .covered = time, .exposed = time}, window,
            out);
}

static void put_rows(struct overlap *overlap, const struct sweep *sweep, struct pf_consumer *out)
{
    static const char *const names[IDLENESSES] = {"idle:host", "idle:launched", "idle:unknown"};
    for (size_t i = 0; i < overlap->present.count; i++) {
        put_row(overlap, overlap->present.items[i], sweep->window, out);
        overlap->present.items[i]->is_present = false;
    }
    overlap->present.count = 0;
    const int64_t *idle = sweep->idle;
    if (sweep->has_host || !overlap->times.is_linked)
        put_idle_row(overlap, "idle", idle[HOST] + idle[LAUNCHED] + idle[UNKNOWN], sweep->window,
                     out);
    else
        for (size_t i = 0; i < IDLENESSES; i++)
            put_idle_row(overlap, names[i], idle[i], sweep->window, out);
}

/* Its heading is the table's current row. */
static void sweep_group(struct overlap *overlap, struct pf_consumer *out)
{
    struct pf_table *table = overlap->times.stretches;
    struct pf_row_builder *keys = &overlap->row;
    struct pf_record heading;
    pf_table_record(table, &heading);
    pf_row_builder_start(keys);
    for (size_t i = 0; i < heading.schema->count; i++)
        pf_row_builder_put(keys, pf_adopt_text(keys->pool, heading.schema->names[i]),
                           pf_adopt_value(keys->pool, heading.values[i]));

    struct sweep sweep = {0};
    for (const struct pf_table_row *row; (row = pf_table_next_in_group(table, PF_KEY_MAJOR));) {
        if (row->key.middle == PF_GROUP_HEADING)
            continue;
        struct pf_class_stretch stretch = PF_PAYLOAD_AS(struct pf_class_stretch, row->payload);
        if (!overlap->present.count)
            sweep.now = row->key.middle;
        take_stretch(overlap, &sweep, row->key.middle, &stretch);
    }
    advance(overlap, &sweep, INT64_MAX);
    if (overlap->present.count)
        put_rows(overlap, &sweep, out);
}

static void tell(const struct pf_class_times *times)
{
    bool parts_files = pf_has_key(&times->keys, "rank") || pf_has_key(&times->keys, "file");
    if (times->has_several_devices && !parts_files && !pf_has_key(&times->keys, PF_DEVICE))
        pf_note("each row takes several devices as one, which is idle only while all are; put "
                "rank,device in --by to part them");
    if (times->has_tallies)
        pf_note("tallies are left out, as they do not tell when their calls ran");
}

static void close_overlap(struct pf_consumer *consumer)
{
    struct overlap *overlap = (struct overlap *)consumer;
    struct pf_class_times *times = &overlap->times;
    pf_close(overlap->relay.next);
    pf_fields_require(&times->keys);
    pf_table_rewind(times->stretches, PF_TABLE_READ_ONCE);
    if (!pf_table_peek(times->stretches))
        pf_fail(times->is_linked ? "the input has no spans to divide, or with a field of pf-link "
                                   "in --by, no device work"
                                 : "the input has no spans; give it a nested trace");
    tell(times);
    order_classes(overlap);

    struct pf_order order = {0};
    for (size_t i = 0; i < times->keys.count; i++)
        pf_order_add(&order, pf_slice_of(times->keys.items[i].name), false);
    struct pf_consumer *ordered = pf_ordering_open(&order, overlap->spill, overlap->out);
    while (pf_table_next(times->stretches))
        sweep_group(overlap, ordered);
    pf_close(ordered);

    pf_order_release(&order);
    pf_fields_release(&times->keys);
    pf_table_free(times->stretches);
    pf_dict_release(&times->classes);
    free(times->recordings.items);
    pf_store_free(overlap->store);
    pf_row_builder_release(&overlap->row);
    free(overlap->classes);
    free(overlap->by_number);
    free(overlap->running.items);
    free(overlap->present.items);
    free(overlap);
}

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    pf_put(((struct pf_batch_relay *)consumer)->next, record);
}

struct pf_consumer *pf_overlap_open(const char *by, struct pf_spill spill, struct pf_consumer *out)
{
    struct overlap *overlap = PF_NEW(struct overlap);
    struct pf_fields keys = pf_fields_parse(by ? by : "rank," PF_DEVICE);
    *overlap = (struct overlap){.relay.consumer = {.put = put, .close = close_overlap},
                                .out = out,
                                .spill = pf_spill_share(spill, 4),
                                .times.keys = keys};
    for (size_t i = 0; i < keys.count; i++)
        if (pf_is_listed(pf_slice_of(keys.items[i].name), FIGURES, ' ') ||
            pf_has_key(&(struct pf_fields){keys.items, i, i}, keys.items[i].name))
            pf_misuse("%s would be a column twice; leave it out of --by", keys.items[i].name);
    spill.memory -= overlap->spill.memory;
    overlap->store = pf_store_new(spill);
    overlap->times.stretches = pf_table_new(overlap->store);
    pf_relay_batches(&overlap->relay, pf_class_times_open(&overlap->times));
    return &overlap->relay.consumer;
}
