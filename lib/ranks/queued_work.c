/* Asks for the launch of each kernel that is its device's earliest so far. Only the answer for the
 * one that stays the earliest counts. */
#include "ranks/queued_work.h"

#include "base/units.h"
#include "causes/launch.h"
#include "table/payload.h"

/* An idle device starts a kernel within some tens of microseconds. */
#define LONGEST_LAUNCH_DELAY PF_MILLISECOND

struct first_kernel {
    size_t device; /* its place in the list */
    int64_t start, queue_end;
};

struct pf_queued_work {
    struct pf_launches *launches;
    struct pf_pool *pool;
    PF_LIST(struct first_kernel) devices; /* by the number of a track whose pid is the device */
};

struct pf_queued_work *pf_queued_work_new(struct pf_store *store)
{
    struct pf_queued_work *queued = PF_NEW(struct pf_queued_work);
    *queued = (struct pf_queued_work){pf_launches_new(store), .pool = pf_pool_new()};
    return queued;
}

void pf_queued_work_free(struct pf_queued_work *queued)
{
    pf_launches_free(queued->launches);
    pf_pool_free(queued->pool);
    free(queued->devices.items);
    free(queued);
}

static struct first_kernel *first_kernel(struct pf_queued_work *queued,
                                         const struct pf_track *track, int64_t device)
{
    struct pf_track key = {.file = track->file, .pid.number = device};
    size_t number = pf_pool_number(queued->pool, &pf_pool_track(queued->pool, &key)->atom);
    if (number == queued->devices.count)
        PF_PUSH(queued->devices) = (struct first_kernel){number, INT64_MAX, INT64_MIN};
    return &queued->devices.items[number];
}

void pf_queued_work_take(struct pf_queued_work *queued, const struct pf_record *span,
                         int64_t device)
{
    if (device < 0) {
        pf_launches_take(queued->launches, span);
        return;
    }
    struct first_kernel *first = first_kernel(queued, span->track, device);
    if (span->ts < first->start && !pf_is_untimed(span)) {
        first->start = span->ts;
        pf_launches_ask(queued->launches, span, PF_PAYLOAD_OF(*first));
    }
}

int64_t pf_queued_work_end(struct pf_queued_work *queued, const struct pf_track *track,
                           int64_t device)
{
    for (struct pf_launch launch; pf_launches_next(queued->launches, &launch);) {
        struct first_kernel asked = PF_PAYLOAD_AS(struct first_kernel, launch.payload);
        struct first_kernel *first = &queued->devices.items[asked.device];
        if (asked.start == first->start && first->start - launch.end > LONGEST_LAUNCH_DELAY)
            first->queue_end = first->start;
    }
    return first_kernel(queued, track, device)->queue_end;
}
