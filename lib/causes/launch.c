/* Sorting launches and work by file and correlation puts work after its launch. Records take a sort
 * before that, by thread and time, which puts each launch after the call around it. */
#include "causes/launch.h"

#include "record/dialect_fields.h"
#include "record/field.h"
#include "table/payload.h"

/* The last part of a key. */
enum side { FILE_HAS_LAUNCHES, QUEUING_CALL, LAUNCH, KERNEL };

struct host_span {
    int64_t file, correlation, end;
    int64_t collective;
};

struct pf_launches {
    struct pf_table *by_time, *by_correlation;
    struct pf_field correlation, queues;
    bool has_kernels, is_walking;
    int64_t file;                 /* of the launch that was added last */
    struct pf_table_key last_key; /* of the last row that was no kernel */
    struct pf_buffer last;        /* its payload */
};

struct pf_launches *pf_launches_new(struct pf_store *store)
{
    struct pf_launches *launches = PF_NEW(struct pf_launches);
    launches->by_time = pf_table_new(store);
    launches->by_correlation = pf_table_new(store);
    pf_field_init_exact(&launches->correlation, pf_slice_of(PF_CORRELATION));
    pf_field_init_exact(&launches->queues, pf_slice_of(PF_QUEUES));
    return launches;
}

void pf_launches_free(struct pf_launches *launches)
{
    pf_table_free(launches->by_time);
    pf_table_free(launches->by_correlation);
    pf_field_release(&launches->correlation);
    pf_field_release(&launches->queues);
    free(launches->last.bytes);
    free(launches);
}

void pf_launches_add(struct pf_launches *launches, int64_t file, int64_t correlation,
                     struct pf_slice payload)
{
    if (file != launches->file)
        pf_table_add(launches->by_correlation,
                     (struct pf_table_key){file, INT64_MIN, .minor = FILE_HAS_LAUNCHES},
                     (struct pf_slice){0}, NULL);
    launches->file = file;
    pf_table_add(launches->by_correlation,
                 (struct pf_table_key){file, correlation, .minor = LAUNCH}, payload, NULL);
}

void pf_launches_add_work(struct pf_launches *launches, int64_t file, int64_t correlation,
                          struct pf_slice payload)
{
    pf_table_add(launches->by_correlation,
                 (struct pf_table_key){file, correlation, .minor = KERNEL}, payload, NULL);
    launches->has_kernels = true;
}

bool pf_launches_next_work(struct pf_launches *launches, struct pf_launched_work *joined)
{
    if (!launches->has_kernels)
        return false;
    if (!launches->is_walking)
        pf_table_rewind(launches->by_correlation, PF_TABLE_READ_ONCE);
    launches->is_walking = true;
    const struct pf_table_row *row;
    while ((row = pf_table_next(launches->by_correlation)) && row->key.minor != KERNEL) {
        launches->last_key = row->key;
        launches->last.size = 0;
        pf_append(&launches->last, row->payload);
    }
    if (!row)
        return false;
    struct pf_table_key last = launches->last_key;
    bool is_in_file = last.major == row->key.major;
    bool is_found = is_in_file && last.minor == LAUNCH && last.middle == row->key.middle;
    /* Correlations count up, so a kernel that sorts before all launches of its file is older. */
    *joined = (struct pf_launched_work){row->payload,
                                        {launches->last.bytes, is_found ? launches->last.size : 0},
                                        is_in_file && last.minor == FILE_HAS_LAUNCHES};
    return true;
}

static int64_t file_of(const struct pf_record *span)
{
    return (int64_t)pf_hash_mix(span->track->file->atom.hash, (uint64_t)span->track->rank);
}

bool pf_launches_take(struct pf_launches *launches, const struct pf_record *span)
{
    struct pf_value queues = pf_field_get(&launches->queues, span),
                    correlation = pf_field_get(&launches->correlation, span);
    bool is_launch = correlation.type == PF_INTEGER;
    if (!is_launch && queues.type == PF_NONE)
        return false;
    struct host_span host = {file_of(span), is_launch ? (int64_t)correlation.integer : 0,
                             span->ts + span->dur, pf_collective_of(queues)};
    struct pf_table_key key = {(int64_t)span->track->atom.hash, span->ts,
                               .minor = is_launch ? LAUNCH : QUEUING_CALL};
    pf_table_add(launches->by_time, key, PF_PAYLOAD_OF(host), NULL);
    return !is_launch;
}

bool pf_launches_ask(struct pf_launches *launches, const struct pf_record *kernel,
                     struct pf_slice payload)
{
    struct pf_value correlation = pf_field_get(&launches->correlation, kernel);
    if (correlation.type != PF_INTEGER)
        return false;
    pf_launches_add_work(launches, file_of(kernel), (int64_t)correlation.integer, payload);
    return true;
}

/* Moves the launches to the second table, each with the collective of the call around it. */
static void add_launches(struct pf_launches *launches)
{
    struct host_span call = {0};
    pf_table_rewind(launches->by_time, PF_TABLE_READ_ONCE);
    for (const struct pf_table_row *row; (row = pf_table_next(launches->by_time));) {
        struct host_span span = PF_PAYLOAD_AS(struct host_span, row->payload);
        if (!row->shared)
            call.end = INT64_MIN;
        if (row->key.minor == QUEUING_CALL) {
            call = span;
            continue;
        }
        span.collective = row->key.middle < call.end ? call.collective : PF_NOT_SYNCHRONISING;
        pf_launches_add(launches, span.file, span.correlation, PF_PAYLOAD_OF(span));
    }
}

bool pf_launches_next(struct pf_launches *launches, struct pf_launch *launch)
{
    struct pf_launched_work joined;
    if (launches->has_kernels && !launches->is_walking)
        add_launches(launches);
    if (!pf_launches_next_work(launches, &joined))
        return false;
    struct host_span span = {.end = PF_TIME_LIMIT};
    if (joined.launch.size)
        span = PF_PAYLOAD_AS(struct host_span, joined.launch);
    *launch = (struct pf_launch){joined.work, span.end, (enum pf_collective)span.collective,
                                 joined.precedes_trace};
    return true;
}
