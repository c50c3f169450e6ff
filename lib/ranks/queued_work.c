#include "ranks/queued_work.h"

#include "base/units.h"
#include "record/dialect_fields.h"
#include "record/field.h"
#include "table/old_sorter.h"

/* An idle device starts a kernel within some tens of microseconds. */
#define LONGEST_LAUNCH_DELAY PF_MILLISECOND

/* The last word of a key, after the file and the correlation. */
enum { LAUNCH, FIRST_WORK };

struct first_work {
    int64_t start;
    uint64_t file;
    struct pf_value correlation;
    bool was_delayed;
};

struct pf_backlogs {
    struct pf_field correlation;
    struct pf_sorter *sorter;
    struct pf_pool *pool;
    PF_LIST(struct first_work) devices; /* by the number of a track whose pid is the device */
    bool is_joined;
};

struct pf_backlogs *pf_backlogs_new(struct pf_spool *spool)
{
    struct pf_backlogs *backlogs = PF_NEW(struct pf_backlogs);
    pf_field_init_exact(&backlogs->correlation, pf_slice_of(PF_CORRELATION));
    backlogs->sorter = pf_sorter_new(spool, NULL);
    backlogs->pool = pf_pool_new();
    return backlogs;
}

void pf_backlogs_free(struct pf_backlogs *backlogs)
{
    pf_field_release(&backlogs->correlation);
    pf_sorter_free(backlogs->sorter);
    pf_pool_free(backlogs->pool);
    free(backlogs->devices.items);
    free(backlogs);
}

static struct first_work *first_work(struct pf_backlogs *backlogs, const struct pf_track *track,
                                     int64_t device)
{
    struct pf_track key = {.file = track->file, .pid.number = device};
    size_t number = pf_pool_number(backlogs->pool, &pf_pool_track(backlogs->pool, &key)->atom);
    if (number == backlogs->devices.count)
        PF_PUSH(backlogs->devices) =
            (struct first_work){.start = INT64_MAX, .file = track->file->atom.hash};
    return &backlogs->devices.items[number];
}

/* `number` is a launch's end, or a device's place in the list. */
static void add(struct pf_backlogs *backlogs, uint64_t file, struct pf_value correlation,
                uint64_t role, int64_t number)
{
    if (correlation.type != PF_INTEGER)
        return;
    pf_append(pf_sorter_begin(backlogs->sorter),
              (struct pf_slice){(const char *)&number, sizeof number});
    pf_sorter_add(backlogs->sorter, (struct pf_key){file, (uint64_t)correlation.integer, role});
}

void pf_backlogs_take(struct pf_backlogs *backlogs, const struct pf_record *span, int64_t device)
{
    struct pf_value correlation = pf_field_get(&backlogs->correlation, span);
    if (device < 0) {
        add(backlogs, span->track->file->atom.hash, correlation, LAUNCH, span->ts + span->dur);
        return;
    }
    struct first_work *first = first_work(backlogs, span->track, device);
    if (span->ts < first->start && !pf_is_untimed(span)) {
        first->start = span->ts;
        first->correlation = correlation;
    }
}

static void join(struct pf_backlogs *backlogs)
{
    struct first_work *devices = backlogs->devices.items;
    for (size_t i = 0; i < backlogs->devices.count; i++)
        add(backlogs, devices[i].file, devices[i].correlation, FIRST_WORK, (int64_t)i);
    pf_sorter_rewind(backlogs->sorter, PF_READ_ONCE);
    pf_uint launch = 0;
    int64_t launch_end = 0, number;
    for (const struct pf_item *item; (item = pf_sorter_next(backlogs->sorter));) {
        memcpy(&number, item->payload.bytes, sizeof number);
        if (item->key.minor == LAUNCH) {
            launch = pf_key_front(&item->key);
            launch_end = number;
        } else if (launch == pf_key_front(&item->key)) {
            devices[number].was_delayed = devices[number].start - launch_end > LONGEST_LAUNCH_DELAY;
        }
    }
    backlogs->is_joined = true;
}

int64_t pf_backlog_end(struct pf_backlogs *backlogs, const struct pf_track *track, int64_t device)
{
    if (!backlogs->is_joined)
        join(backlogs);
    const struct first_work *first = first_work(backlogs, track, device);
    return first->was_delayed ? first->start : INT64_MIN;
}
