#include "causes/walk.h"

#include "table/payload.h"

/* The last part of a key. A signal at the very end of a wait suits it, unless it follows a wait of
 * its own, which the walk must still have ahead after the jump. */
enum node { WHOLE, SIGNAL_AFTER_WAIT, WAIT, SIGNAL };

struct walker {
    struct pf_leg leg;             /* its start is that of the path, until it is known */
    PF_LIST(struct pf_wait) waits; /* those at which the walk stands */
    void (*visit)(void *context, const struct pf_leg *leg);
    void *context;
};

void pf_walk_add_wait(struct pf_walk *walk, int64_t path, const struct pf_wait *wait)
{
    pf_table_add(walk->nodes, (struct pf_table_key){path, -wait->end, .minor = WAIT},
                 PF_PAYLOAD_OF(*wait), NULL);
}

void pf_walk_add_signal(struct pf_walk *walk, int64_t path, const struct pf_signal *signal)
{
    enum node node = signal->follows_wait ? SIGNAL_AFTER_WAIT : SIGNAL;
    pf_table_add(walk->nodes, (struct pf_table_key){path, -signal->time, .minor = node},
                 PF_PAYLOAD_OF(*signal), NULL);
}

void pf_walk_add_path(struct pf_walk *walk, int64_t path, const struct pf_leg *whole)
{
    pf_table_add(walk->nodes, (struct pf_table_key){path, INT64_MIN, .minor = WHOLE},
                 PF_PAYLOAD_OF(*whole), NULL);
}

static void jump(struct walker *walker, struct pf_jump to, bool is_inferred)
{
    struct pf_leg *leg = &walker->leg;
    walker->waits.count = 0;
    if (!to.track)
        return;
    int64_t time = PF_MAX(PF_MIN(to.time, leg->end), leg->start);
    if (time < leg->end)
        walker->visit(walker->context,
                      &(struct pf_leg){leg->track, time, leg->end, to.gap, is_inferred});
    leg->track = to.track;
    leg->end = time;
}

static bool suits(const struct pf_signal *signal, const struct pf_wait *wait)
{
    const struct pf_awaited *awaited = &wait->awaited;
    return signal->channel == awaited->channel && signal->track != wait->track &&
           (signal->process == awaited->process || !signal->process || !awaited->process) &&
           (signal->stream == awaited->stream || awaited->stream == PF_ANY_STREAM) &&
           signal->order >= awaited->least && signal->order <= awaited->most &&
           signal->time > awaited->after;
}

static void take_signal(struct walker *walker, struct pf_signal signal)
{
    for (size_t i = 0; i < walker->waits.count; i++) {
        const struct pf_wait *wait = &walker->waits.items[i];
        if (suits(&signal, wait))
            jump(walker, (struct pf_jump){signal.track, signal.time, wait->awaited.gap},
                 wait->awaited.is_inferred);
    }
}

static void take_wait(struct walker *walker, struct pf_slice payload)
{
    if (PF_PAYLOAD_AS(int64_t, payload) != walker->leg.track)
        return;
    struct pf_wait wait = PF_PAYLOAD_AS(struct pf_wait, payload);
    if (walker->waits.count ? wait.end == walker->waits.items->end : wait.end <= walker->leg.end)
        PF_PUSH(walker->waits) = wait;
}

static void give_up_waiting(struct walker *walker, int64_t time)
{
    if (walker->waits.count && time <= walker->waits.items->start)
        jump(walker, walker->waits.items->otherwise, false);
}

void pf_walk(struct pf_walk *walk, void (*visit)(void *context, const struct pf_leg *leg),
             void *context)
{
    struct walker walker = {.visit = visit, .context = context};
    pf_table_rewind(walk->nodes, PF_TABLE_READ_ONCE);
    for (const struct pf_table_row *row; (row = pf_table_next(walk->nodes));) {
        walker.leg = PF_PAYLOAD_AS(struct pf_leg, row->payload);
        while ((row = pf_table_next_in_group(walk->nodes, PF_KEY_MAJOR))) {
            give_up_waiting(&walker, -row->key.middle);
            if (row->key.minor == WAIT)
                take_wait(&walker, row->payload);
            else if (walker.waits.count)
                take_signal(&walker, PF_PAYLOAD_AS(struct pf_signal, row->payload));
        }
        give_up_waiting(&walker, INT64_MIN);
        if (walker.leg.start < walker.leg.end)
            visit(context, &walker.leg);
    }
    free(walker.waits.items);
}
