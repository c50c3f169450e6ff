#include "nest/nest.h"

#include "nest/held.h"
#include "nest/regroup.h"

enum { ATOM_SHARE = 16 };

struct nester {
    struct pf_consumer consumer, by_file, *out;
    struct pf_consumer *regrouper; /* once the input is loose */
    struct pf_spool *spool;
    size_t atom_budget;
    struct pf_held held;
    struct pf_paths *paths;
    struct pf_pool *pool;
    const struct pf_text *file; /* of what is held, or NULL */
    int64_t open_spans, overlaps, device_overlaps, unmatched_ends;
};

static void apply_mark(struct pf_file_facts *facts, const struct pf_file_facts *stated)
{
    struct pf_file_facts seen = *facts;
    *facts = *stated;
    if (stated->first > stated->last) /* else only the reader knows which spans had no time */
        facts->first = seen.first;
    facts->last = PF_MAX(facts->last, seen.last);
    facts->tracks = facts->spans = facts->open_spans = facts->overlaps = facts->device_overlaps = 0;
}

/* `stated` is NULL if the file's mark did not come. */
static void nest_file(struct nester *nester, const struct pf_file_facts *stated)
{
    struct pf_held *held = &nester->held;
    struct pf_file_facts *facts = &held->facts;
    if (stated)
        apply_mark(facts, stated);
    bool has_times = facts->first <= facts->last;
    if (facts->late & PF_LATE_UNIT && has_times) {
        facts->first = pf_rescale(facts, facts->first);
        facts->last = pf_rescale(facts, facts->last);
    } else if (facts->late & PF_LATE_UNIT && held->earliest != INT64_MAX) {
        held->earliest = pf_rescale(facts, held->earliest);
    }
    if (held->count) {
        pf_pair(held);
        pf_measure(held);
        pf_emit(held, nester->paths, nester->out);
    }
    nester->open_spans += facts->open_spans;
    nester->overlaps += facts->overlaps;
    nester->device_overlaps += facts->device_overlaps;
    nester->unmatched_ends += facts->unmatched_ends;

    facts->first += has_times ? facts->clock_base : 0;
    facts->last += has_times ? facts->clock_base : 0;
    facts->late = facts->clock_base = facts->unit = 0;
    facts->is_nested = true;
    if (stated)
        pf_put_file_mark(nester->out, facts);
    pf_held_clear(held);
    pf_pool_clear(nester->pool);
    nester->file = NULL;
}

static void start_file(struct nester *nester, struct pf_slice name)
{
    if (nester->file && !pf_slice_equal(pf_text_slice(nester->file), name))
        nest_file(nester, NULL);
    nester->file = pf_pool_text(nester->pool, name);
}

static bool is_in_file(const struct nester *nester, const struct pf_record *event)
{
    return nester->file && nester->file->atom.hash == event->track->file->atom.hash;
}

static void put_in_file(struct nester *nester, const struct pf_record *record)
{
    struct pf_file_facts stated;
    if (pf_is_event(record)) {
        if (!is_in_file(nester, record))
            start_file(nester, pf_text_slice(record->track->file));
        pf_hold(&nester->held, record);
    } else if (pf_read_file_mark(record, &stated)) {
        start_file(nester, pf_slice_of(stated.file));
        nest_file(nester, &stated);
    }
}

static void put_regrouped(struct pf_consumer *by_file, const struct pf_record *record)
{
    put_in_file((struct nester *)((char *)by_file - offsetof(struct nester, by_file)), record);
}

PF_APART void route(struct nester *nester, const struct pf_record *record)
{
    if (pf_is_event(record) || pf_is_mark(record, PF_MARK_FILE)) {
        if (nester->regrouper)
            pf_put(nester->regrouper, record);
        else
            put_in_file(nester, record);
    } else if (!pf_is_mark(record, PF_MARK_LOOSE)) {
        pf_put(nester->out, record);
    } else if (!nester->regrouper) {
        nester->held.is_loose = true;
        nester->regrouper =
            pf_regrouper_open(nester->spool, nester->atom_budget, nester->file, &nester->by_file);
    }
}

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct nester *nester = (struct nester *)consumer;
    if (PF_LIKELY(pf_is_event(record) && is_in_file(nester, record) && !nester->regrouper))
        pf_hold(&nester->held, record);
    else
        route(nester, record);
}

static void tell(int64_t count, const char *thing, const char *fate)
{
    if (count)
        pf_note("%lld %s%s %s", (long long)count, thing, pf_plural(count), fate);
}

static void close_nester(struct pf_consumer *consumer)
{
    struct nester *nester = (struct nester *)consumer;
    if (nester->regrouper)
        pf_close(nester->regrouper);
    nest_file(nester, NULL);
    tell(nester->open_spans, "open span", "had no end, and ran as long as possible");
    tell(nester->overlaps, "overlap", "of spans that do not nest; both were kept");
    tell(nester->device_overlaps, "device span",
         "lay within other work of the same stream, which is not its caller");
    tell(nester->unmatched_ends, "unmatched end", "had no begin");
    pf_held_release(&nester->held);
    pf_spool_free(nester->spool);
    pf_paths_free(nester->paths);
    pf_pool_free(nester->pool);
    free(nester);
}

struct pf_consumer *pf_nester_open(struct pf_spill spill, struct pf_consumer *out)
{
    struct nester *nester = PF_NEW(struct nester);
    size_t atom_budget = spill.memory / ATOM_SHARE;
    spill.memory -= 2 * atom_budget; /* for the held events, and for regrouping */
    *nester = (struct nester){.consumer = {put, close_nester},
                              .by_file.put = put_regrouped,
                              .out = out,
                              .spool = pf_spool_new(spill),
                              .atom_budget = atom_budget,
                              .paths = pf_paths_new(),
                              .pool = pf_pool_new()};
    pf_held_init(&nester->held, nester->spool, atom_budget);
    return &nester->consumer;
}
