/* Usage: nest-oracle SEED end|start|shuffled TRACKS EVENTS TICK_NS
 *
 * Writes a random trace with up to EVENTS events a track to trace.json, and nests it by the rules
 * of docs/nesting.md, the slow way: the records go to expected.tsv, and the counts to
 * expected.counts. It shares no code with pf. Times are in ticks, so that they often tie. */
#include <assert.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define FIRST INT64_MAX /* as a sort length */

enum { ROUNDING_NS = 1000, START = 10, PROCESSES = 3, SMALL_TRACK = 100 };

enum kind { SPAN, UNTIMED_SPAN, BEGIN, END, INSTANT, RANGE };
enum scope { THREAD, PLAIN_ID, GLOBAL_ID, LOCAL_ID };

struct event {
    enum kind kind;
    enum scope scope;
    int track; /* tracks with the same track / PROCESSES have one async id */
    char name; /* 0 for none */
    bool is_device;
    int64_t ts, end;
    int64_t position; /* in the file */

    struct event *partner, *below; /* the begin or end that it pairs with; the begin it began in */
    int64_t end_position;          /* of the end that ended it, its own or not */
    bool is_open, is_endless;

    int64_t sort_length, tie;
    struct event *parent, *last_child, *previous_sibling;
};

struct list {
    struct event **items;
    size_t count;
};

static uint64_t seed;
static int64_t tick, first_time = INT64_MAX, last_time;
static struct list all;
static long open_spans, overlaps, device_overlaps, unmatched_ends;

static int random_below(int bound)
{
    seed = seed * 6364136223846793005 + 1442695040888963407;
    return (int)((seed >> 33) % (uint64_t)bound);
}

static bool one_in(int count)
{
    return random_below(count) == 0;
}

static struct list new_list(size_t room)
{
    return (struct list){calloc(room + 1, sizeof(struct event *)), 0};
}

static void add(struct list *list, struct event *event)
{
    list->items[list->count++] = event;
}

typedef int comparer(const struct event *a, const struct event *b);

static int compare_items(const void *a, const void *b, void *compare)
{
    return (*(comparer **)compare)(*(struct event *const *)a, *(struct event *const *)b);
}

static void sort(struct list list, comparer *compare)
{
    qsort_r(list.items, list.count, sizeof(struct event *), compare_items, &compare);
}

static int by_position(const struct event *a, const struct event *b)
{
    return COMPARE(a->position, b->position);
}

static int by_time(const struct event *a, const struct event *b)
{
    return a->ts != b->ts ? COMPARE(a->ts, b->ts) : by_position(a, b);
}

static int by_track(const struct event *a, const struct event *b)
{
    return a->track != b->track ? COMPARE(a->track, b->track) : by_position(a, b);
}

/* Making the trace */

static struct event *make_event(enum kind kind, enum scope scope, int track, int64_t ts)
{
    struct event *event = calloc(1, sizeof *event);
    *event = (struct event){kind, scope, track, (char)('a' + random_below(4)), .ts = ts, .end = ts};
    add(&all, event);
    return event;
}

/* Calls as a program makes them. With `has_faults`, ends get lost, cross, or come unasked. */
static void make_edges(enum scope scope, int track, int count, bool has_faults)
{
    char names[8];
    int depth = 0;
    for (int64_t ts = START; count-- > 0; ts += one_in(2) ? 0 : random_below(4)) {
        int process = scope != THREAD && one_in(3) ? random_below(PROCESSES) : 0;
        bool begins = !depth || (depth < (int)sizeof names && one_in(2));
        struct event *edge = make_event(begins ? BEGIN : END, scope, track + process, ts);
        if (has_faults && one_in(12)) {
            edge->kind = END;
        } else if (begins) {
            names[depth++] = edge->name;
        } else {
            int closed = has_faults && one_in(4) ? random_below(depth) : depth - 1;
            edge->name = (char)(one_in(5) ? '\0' : names[closed]);
            if (one_in(2))
                depth = closed;
            else
                memmove(names + closed, names + closed + 1, (size_t)(--depth - closed));
        }
    }
}

static void make_spans(int track, int count, bool is_mixed, bool has_device)
{
    for (int i = 0; i < count; i++) {
        enum kind kind = one_in(8)                ? INSTANT
                         : one_in(12)             ? RANGE
                         : is_mixed && one_in(30) ? UNTIMED_SPAN
                                                  : SPAN;
        const struct event *model = i ? all.items[all.count - 1] : NULL;
        struct event *event = make_event(kind, THREAD, track, START + random_below(count + 4));
        if (kind == SPAN || kind == RANGE)
            event->end += random_below(one_in(MAX(count / 4, 8)) ? count : 2 << random_below(4));
        if (kind == SPAN && model && one_in(4)) {
            event->ts = model->ts;
            event->end = model->end;
        }
        event->is_device = kind == SPAN && has_device && !one_in(4);
    }
}

/* The tracks take turns in style, so that a few long ones have all of them too. */
static void make_tracks(int tracks, int most)
{
    for (int style = 0; style < tracks; style++) {
        int track = style * PROCESSES, count = most > SMALL_TRACK ? most : 1 + random_below(most);
        switch (style % 6) {
        case 0:
        case 1:
            make_spans(track, count, false, style % 6);
            break;
        case 2:
        case 3:
            make_edges(THREAD, track, count, style % 6 == 3);
            break;
        case 4:
            make_spans(track, count / 2, true, one_in(4));
            make_edges(THREAD, track, count / 2, one_in(2));
            break;
        default:
            make_edges((enum scope)(PLAIN_ID + random_below(3)), track, count, one_in(2));
        }
    }
}

/* In end order, the spans of every fifth track are a little out of it. */
static void order_file(const char *order)
{
    for (size_t i = 0; i < all.count; i++) {
        struct event *event = all.items[i];
        int jitter =
            event->kind == SPAN && event->track % 5 == 0 && one_in(3) ? random_below(4) : 0;
        int64_t place = strcmp(order, "end") == 0     ? event->end + jitter
                        : strcmp(order, "start") == 0 ? event->ts
                                                      : random_below(1 << 30);
        event->position = place * (int64_t)all.count + (int64_t)i;
    }
    sort(all, by_position);
    for (size_t i = 0; i < all.count; i++)
        all.items[i]->position = (int64_t)i;
}

static void print_time(FILE *out, const char *before, int64_t ticks)
{
    long long ns = ticks * tick;
    fprintf(out, "%s%s%lld.%03lld", before, ns < 0 ? "-" : "", llabs(ns) / 1000, llabs(ns) % 1000);
}

static void print_event(FILE *out, const struct event *event)
{
    static const char *const ids[] = {[THREAD] = "\"tid\":",
                                      [PLAIN_ID] = "\"id\":",
                                      [GLOBAL_ID] = "\"id2\":{\"global\":",
                                      [LOCAL_ID] = "\"id2\":{\"local\":"};
    const char *cat = event->is_device       ? "kernel"
                      : event->kind == RANGE ? "gpu_user_annotation"
                                             : "c";
    fprintf(out, "{\"ph\":\"%c\",\"cat\":\"%s\",\"pid\":%d,%s%d%s",
            (event->scope == THREAD ? "XXBEiX" : "  be")[event->kind], cat,
            1 + event->track % PROCESSES, ids[event->scope], event->track / PROCESSES,
            event->scope >= GLOBAL_ID ? "}" : "");
    if (event->name)
        fprintf(out, ",\"name\":\"%c\"", event->name);
    print_time(out, ",\"ts\":", event->ts);
    if (event->kind == SPAN || event->kind == RANGE)
        print_time(out, ",\"dur\":", event->end - event->ts);
    if (event->kind == END)
        fprintf(out, ",\"args\":{\"end\":%lld}}", (long long)event->position);
    else
        fprintf(out, ",\"args\":{\"track\":%d,\"n\":%lld}}", event->track,
                (long long)event->position);
}

/* Pairing */

static struct event *take_topmost(struct list *stack, char name, size_t *place)
{
    for (*place = stack->count; (*place)-- > 0;) {
        struct event *begin = stack->items[*place];
        if (name && begin->name != name)
            continue;
        memmove(stack->items + *place, stack->items + *place + 1,
                (--stack->count - *place) * sizeof(struct event *));
        return begin;
    }
    return NULL;
}

static void end_at(struct event *begin, const struct event *end)
{
    begin->end = end->ts;
    begin->end_position = end->position;
    begin->is_endless = false;
}

/* Of the events, it takes the begins and ends that have no partner yet. */
static void pair(struct list events, bool is_first_round)
{
    struct list edges = new_list(events.count), running = new_list(events.count),
                cut_off = new_list(events.count);
    int64_t last_end = 0;
    for (size_t i = 0; i < events.count; i++)
        if ((events.items[i]->kind == BEGIN || events.items[i]->kind == END) &&
            !events.items[i]->partner)
            add(&edges, events.items[i]);
    sort(edges, by_time);
    for (size_t i = 0, place; i < edges.count; i++) {
        struct event *edge = edges.items[i];
        if (edge->kind == BEGIN) {
            if (is_first_round && running.count)
                edge->below = running.items[running.count - 1];
            add(&running, edge);
            continue;
        }
        struct event *begin = take_topmost(&running, edge->name, &place);
        if (begin) {
            for (size_t above = place; above < running.count; above++) {
                if (is_first_round)
                    end_at(running.items[above], edge);
                add(&cut_off, running.items[above]);
            }
            running.count = place;
        } else if (!edge->name || !(begin = take_topmost(&cut_off, edge->name, &place))) {
            continue;
        }
        begin->partner = edge;
        edge->partner = begin;
        end_at(begin, edge);
        last_end = edge->ts;
    }
    for (size_t i = 0; is_first_round && i < running.count; i++) {
        running.items[i]->is_endless = true;
        running.items[i]->end = MAX(running.items[i]->ts, last_end);
    }
    free(edges.items);
    free(running.items);
    free(cut_off.items);
}

/* Ordering */

static bool is_span(const struct event *event)
{
    return event->kind <= BEGIN;
}

/* `track` is in file order. */
static bool is_in_end_order(struct list track)
{
    int64_t previous_start = 0, latest_end = 0;
    for (size_t i = 0; i < track.count; i++) {
        const struct event *span = track.items[i];
        if (span->kind != SPAN)
            continue;
        if ((latest_end - span->end) * tick > (span->ts < previous_start ? ROUNDING_NS : 0))
            return false;
        previous_start = span->ts;
        latest_end = MAX(latest_end, span->end);
    }
    return true;
}

static bool is_moment(const struct event *event)
{
    return event->kind == BEGIN && !event->is_endless && event->end == event->ts;
}

/* `pairs` are those of its track that are no moments. */
static int64_t sort_length_of_moment(const struct event *moment, struct list pairs)
{
    int64_t next = INT64_MAX, length = 0;
    for (size_t i = 0; i < pairs.count; i++) {
        const struct event *pair = pairs.items[i];
        bool ends_here = !pair->is_endless && pair->end == moment->ts;
        int64_t position = ends_here ? pair->end_position : pair->position;
        if ((ends_here || pair->ts == moment->ts) && position > moment->position &&
            position < next) {
            next = position;
            length = ends_here ? FIRST : pair->sort_length;
        }
    }
    return length;
}

/* Only a shortcut: a moment needs no more than the pairs that touch its time. */
static void order_moments(struct list track)
{
    struct list touching = new_list(track.count);
    sort(track, by_time);
    for (size_t from = 0, to = 0; from < track.count;) {
        int64_t now = track.items[from]->ts;
        size_t kept = 0;
        for (size_t i = 0; i < touching.count; i++)
            if (!touching.items[i]->is_endless && touching.items[i]->end >= now)
                touching.items[kept++] = touching.items[i];
        for (touching.count = kept; to < track.count && track.items[to]->ts == now; to++)
            if (track.items[to]->kind == BEGIN && !is_moment(track.items[to]))
                add(&touching, track.items[to]);
        for (; from < to; from++)
            if (is_moment(track.items[from]))
                track.items[from]->sort_length = sort_length_of_moment(track.items[from], touching);
    }
    free(touching.items);
}

static int by_rules(const struct event *a, const struct event *b)
{
    if (a->ts != b->ts)
        return COMPARE(a->ts, b->ts);
    if (a->sort_length != b->sort_length)
        return COMPARE(b->sort_length, a->sort_length);
    return COMPARE(a->tie, b->tie);
}

static void order_track(struct list track)
{
    bool is_reversed = is_in_end_order(track);
    for (size_t i = 0; i < track.count; i++) {
        struct event *event = track.items[i];
        int64_t group = event->kind == RANGE ? 0 : event->kind == BEGIN ? 1 : 2 + event->is_device;
        bool reverses =
            is_reversed && event->kind == SPAN && event->end > event->ts && !event->is_device;
        event->is_endless |= event->kind == UNTIMED_SPAN;
        event->sort_length =
            event->kind == RANGE || event->is_endless ? FIRST : event->end - event->ts;
        event->tie = group * (INT64_C(1) << 40) + (reverses ? -event->position : event->position);
    }
    order_moments(track);
    sort(track, by_rules);
}

/* Nesting */

static bool holds(const struct event *outer, const struct event *inner)
{
    int64_t overhang = inner->end - outer->end, inside = outer->end - inner->ts;
    if (inner->below == outer && inner->ts == outer->end && inner->end == outer->end)
        return true;
    return inside > 0 && (overhang <= 0 || (overhang * tick <= ROUNDING_NS && overhang < inside &&
                                            inner->ts > outer->ts));
}

/* Where all spans are X and none is device work, the stack is only a means to this end. */
static void check_is_last_holder(struct list track, size_t place)
{
    const struct event *holder = NULL;
    for (size_t i = 0; i < track.count; i++) {
        const struct event *other = track.items[i];
        if (is_span(other) && (other->kind != SPAN || other->is_device))
            return;
        if (i < place && is_span(other) && holds(other, track.items[place]))
            holder = other;
    }
    assert(holder == track.items[place]->parent);
}

static void nest(struct list track)
{
    struct event *top = NULL;
    int64_t device_end = 0;
    for (size_t i = 0; i < track.count; i++) {
        struct event *event = track.items[i];
        if (event->kind == END || event->kind == RANGE)
            continue;
        bool overlaps_one = false;
        for (; top && (!holds(top, event) || (top->is_device && event->is_device));
             top = top->parent)
            overlaps_one |= !holds(top, event) && top->end > event->ts;
        event->parent = top;
        if (track.count <= SMALL_TRACK)
            check_is_last_holder(track, i);
        if (!is_span(event))
            continue;
        if (event->is_endless)
            event->end = MAX(event->end, top ? top->end : last_time);
        event->is_open = event->kind != SPAN && !event->partner;
        open_spans += event->is_open;
        overlaps += overlaps_one && event->end > event->ts;
        if (event->is_device && event->end > event->ts) {
            device_overlaps += event->end <= device_end;
            device_end = MAX(device_end, event->end);
        }
        if (top) {
            event->previous_sibling = top->last_child;
            top->last_child = event;
        }
        top = event;
    }
}

static int64_t self_of(const struct event *span)
{
    int64_t self = span->end - span->ts;
    bool *is_covered = calloc((size_t)self + 1, sizeof *is_covered);
    for (const struct event *child = span->last_child; child; child = child->previous_sibling)
        for (int64_t time = child->ts; time < child->end && time < span->end; time++) {
            self -= !is_covered[time - span->ts];
            is_covered[time - span->ts] = true;
        }
    free(is_covered);
    return self;
}

static int print_path(FILE *out, const struct event *event)
{
    int depth = event->parent ? 1 + print_path(out, event->parent) : 0;
    fprintf(out, "%s%c", depth ? ";" : "", event->name);
    return depth;
}

/* args.track, args.n, pid, kind, path, depth, offset, dur, self, open, args.end */
static void print_record(FILE *out, const struct event *event)
{
    fprintf(out, "%d\t%lld\t%d\t%s\t", event->track, (long long)event->position,
            1 + event->track % PROCESSES,
            is_span(event)         ? "span"
            : event->kind == RANGE ? "range"
                                   : "instant");
    int depth = print_path(out, event);
    fprintf(out, "\t%d", depth);
    print_time(out, "\t", event->ts - first_time);
    if (event->kind == INSTANT)
        fputc('\t', out);
    else
        print_time(out, "\t", event->end - event->ts);
    if (is_span(event)) {
        print_time(out, "\t", self_of(event));
        fprintf(out, "\t%d\t", event->is_open);
    } else {
        fputs("\t\t\t", out);
    }
    if (event->partner)
        fprintf(out, "%lld", (long long)event->partner->position);
    fputc('\n', out);
}

/* The events from `start` on whose track / `width` is the same. */
static struct list group_at(size_t start, int width)
{
    struct list group = {all.items + start, 0};
    while (start + group.count < all.count &&
           group.items[group.count]->track / width == group.items[0]->track / width)
        group.count++;
    return group;
}

static FILE *create(const char *path)
{
    FILE *file = fopen(path, "w");
    assert(file);
    return file;
}

static void write_trace(void)
{
    FILE *out = create("trace.json");
    for (size_t i = 0; i < all.count; i++) {
        const struct event *event = all.items[i];
        fputs(i ? ",\n" : "[\n", out);
        print_event(out, event);
        if (event->kind <= END) {
            first_time = event->ts < first_time ? event->ts : first_time;
            last_time = MAX(last_time, event->end);
        }
    }
    fputs("]\n", out);
    fclose(out);
}

static void write_records(void)
{
    FILE *out = create("expected.tsv");
    struct list group;
    sort(all, by_track);
    for (size_t at = 0; at < all.count; at += group.count)
        pair(group = group_at(at, 1), true);
    for (size_t at = 0; at < all.count; at += group.count) {
        group = group_at(at, PROCESSES);
        if (group.items[0]->scope == PLAIN_ID || group.items[0]->scope == GLOBAL_ID)
            pair(group, false);
    }
    for (size_t at = 0; at < all.count; at += group.count) {
        order_track(group = group_at(at, 1));
        nest(group);
    }
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i]->kind != END)
            print_record(out, all.items[i]);
        else
            unmatched_ends += !all.items[i]->partner;
    fclose(out);
}

static void write_counts(void)
{
    FILE *out = create("expected.counts");
    fprintf(out, "%ld open span\n%ld overlap\n%ld device span\n%ld unmatched end\n", open_spans,
            overlaps, device_overlaps, unmatched_ends);
    fclose(out);
}

int main(int argc, char **argv)
{
    if (argc != 6) {
        fputs("usage: nest-oracle SEED end|start|shuffled TRACKS EVENTS TICK_NS\n", stderr);
        return 2;
    }
    int tracks = (int)strtol(argv[3], NULL, 10), most = (int)strtol(argv[4], NULL, 10);
    seed = strtoull(argv[1], NULL, 10);
    tick = strtoll(argv[5], NULL, 10);
    all = new_list((size_t)tracks * (size_t)most);
    make_tracks(tracks, most);
    order_file(argv[2]);
    write_trace();
    write_records();
    write_counts();
    return 0;
}
