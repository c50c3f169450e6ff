/* The nester against the rules applied the slow way, on random spans that touch, tie and overlap.
 */
#include "nest/nest.h"

#include "check.h"
#include "model/mark.h"

enum { MOST_SPANS = 40, TRACKS = 2, TICK = 400, NONE = -1 };

struct span {
    int64_t ts, end;
    int track, parent;
    bool was_seen;
};

static struct span spans[MOST_SPANS];
static int count;

static bool holds(const struct span *outer, const struct span *inner)
{
    int64_t overhang = inner->end - outer->end, inside = outer->end - inner->ts;
    if (outer == inner || outer->track != inner->track || outer->ts > inner->ts || inside <= 0)
        return false;
    return overhang <= 0 || (overhang <= 1000 && overhang < inside && inner->ts > outer->ts);
}

static void find_parents(void)
{
    for (int i = 0; i < count; i++) {
        spans[i].parent = NONE;
        for (int j = 0; j < count; j++) {
            const struct span *best = spans[i].parent == NONE ? NULL : &spans[spans[i].parent];
            if (holds(&spans[j], &spans[i]) &&
                (!best || spans[j].ts > best->ts ||
                 (spans[j].ts == best->ts && spans[j].end < best->end)))
                spans[i].parent = j;
        }
    }
}

static int64_t self_of(int parent)
{
    int64_t self = 0;
    for (int64_t time = spans[parent].ts; time < spans[parent].end; time += TICK) {
        bool is_covered = false;
        for (int i = 0; i < count; i++)
            is_covered |= spans[i].parent == parent && spans[i].ts <= time && time < spans[i].end;
        self += is_covered ? 0 : TICK;
    }
    return self;
}

static void compare(struct pf_consumer *self, const struct pf_record *record)
{
    (void)self;
    int number = record->name->bytes[0] - 'A';
    CHECK(!spans[number].was_seen && record->self == self_of(number));
    CHECK(spans[number].parent == NONE || spans[spans[number].parent].was_seen);
    spans[number].was_seen = true;
    for (const struct pf_path *path = record->path; path; path = path->parent) {
        CHECK(path->name->bytes[0] - 'A' == number);
        number = spans[number].parent;
    }
    CHECK(number == NONE);
}

/* Equal intervals are left out: their order in the file decides, and other tests cover that. */
static void make_spans(uint64_t *seed)
{
    int wanted = 1 + (int)random_below(seed, MOST_SPANS);
    for (count = 0; count < wanted;) {
        int64_t ts = (int64_t)random_below(seed, 40) - 10,
                dur = (int64_t)random_below(seed, 2 << random_below(seed, 5));
        struct span span = {ts * TICK, (ts + dur) * TICK, (int)random_below(seed, TRACKS), NONE,
                            false};
        bool is_new = true;
        for (int i = 0; i < count; i++)
            is_new &= spans[i].ts != span.ts || spans[i].end != span.end;
        if (is_new)
            spans[count++] = span;
    }
}

int main(void)
{
    struct pf_pool *pool = pf_pool_new();
    for (uint64_t round = 0, seed = 0; round < 1500; round++) {
        struct pf_consumer *nester =
            pf_nester_open((struct pf_spill){1 << 20, "."}, &(struct pf_consumer){.put = compare});
        make_spans(&seed);
        find_parents();
        for (int i = 0; i < count; i++) {
            struct pf_track track = {.file = pf_pool_string(pool, "file"),
                                     .tid.number = spans[i].track};
            pf_put(nester,
                   &(struct pf_record){.track = pf_pool_track(pool, &track),
                                       .name = pf_pool_string(pool, (char[]){(char)('A' + i), 0}),
                                       .cat = pf_pool_string(pool, ""),
                                       .ts = spans[i].ts,
                                       .dur = spans[i].end - spans[i].ts,
                                       .shape = &pf_no_fields});
        }
        pf_close(nester);
        for (int i = 0; i < count; i++)
            CHECK(spans[i].was_seen);
    }
    pf_pool_free(pool);
    return 0;
}
