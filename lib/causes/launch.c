/* Two sorts: the host's spans by thread and time, which puts each launch after the call around it;
 * then launches and kernels by file and correlation, which puts each kernel after its launch. */
#include "causes/launch.h"

#include "record/dialect_fields.h"
#include "table/old_sorter.h"

/* The last word of a key, which orders items that are otherwise equal. */
enum { FILE_HAS_LAUNCHES, QUEUING_CALL, LAUNCH, KERNEL };

/* A payload of the first sort. */
struct host_span {
    uint64_t file, correlation;
    int64_t end;
    enum pf_operation operation;
};

struct pf_launches {
    struct pf_sorter *by_time, *by_correlation;
    struct pf_field correlation, queues;
    bool has_kernels, is_walking;
    struct pf_key last; /* of the last item that was no kernel */
    enum pf_operation last_operation;
};

struct pf_launches *pf_launches_new(struct pf_spool *spool)
{
    struct pf_launches *launches = PF_NEW(struct pf_launches);
    launches->by_time = pf_sorter_new(spool, NULL);
    launches->by_correlation = pf_sorter_new(spool, NULL);
    pf_field_init_exact(&launches->correlation, pf_slice_of(PF_CORRELATION));
    pf_field_init_exact(&launches->queues, pf_slice_of(PF_QUEUES));
    return launches;
}

void pf_launches_free(struct pf_launches *launches)
{
    pf_sorter_free(launches->by_time);
    pf_sorter_free(launches->by_correlation);
    pf_field_release(&launches->correlation);
    pf_field_release(&launches->queues);
    free(launches);
}

static uint64_t file_of(const struct pf_record *span)
{
    return pf_hash_mix(span->track->file->atom.hash, (uint64_t)span->track->rank);
}

bool pf_launches_take(struct pf_launches *launches, const struct pf_record *span)
{
    struct pf_value queues = pf_field_get(&launches->queues, span),
                    correlation = pf_field_get(&launches->correlation, span);
    bool is_launch = correlation.type == PF_INTEGER;
    if (!is_launch && queues.type == PF_NONE)
        return false;
    struct host_span stored = {file_of(span), is_launch ? (uint64_t)correlation.integer : 0,
                               span->ts + span->dur, pf_operation_of(queues)};
    pf_append(pf_sorter_begin(launches->by_time),
              (struct pf_slice){(const char *)&stored, sizeof stored});
    pf_sorter_add(launches->by_time, (struct pf_key){span->track->atom.hash, pf_key_word(span->ts),
                                                     is_launch ? LAUNCH : QUEUING_CALL});
    return !is_launch;
}

bool pf_launches_ask(struct pf_launches *launches, const struct pf_record *kernel,
                     struct pf_slice payload)
{
    struct pf_value correlation = pf_field_get(&launches->correlation, kernel);
    if (correlation.type != PF_INTEGER)
        return false;
    pf_append(pf_sorter_begin(launches->by_correlation), payload);
    pf_sorter_add(launches->by_correlation,
                  (struct pf_key){file_of(kernel), (uint64_t)correlation.integer, KERNEL});
    launches->has_kernels = true;
    return true;
}

static void add_fact(struct pf_launches *launches, struct pf_key key, enum pf_operation operation)
{
    pf_append_byte(pf_sorter_begin(launches->by_correlation), (char)operation);
    pf_sorter_add(launches->by_correlation, key);
}

static void sort_launches(struct pf_launches *launches)
{
    struct host_span call = {0}, span;
    uint64_t call_track = 0, file = 0;
    pf_sorter_rewind(launches->by_time, PF_READ_ONCE);
    for (const struct pf_item *item; (item = pf_sorter_next(launches->by_time));) {
        memcpy(&span, item->payload.bytes, sizeof span);
        if (item->key.minor == QUEUING_CALL) {
            call = span;
            call_track = item->key.major;
            continue;
        }
        if (span.file != file)
            add_fact(launches, (struct pf_key){span.file, 0, FILE_HAS_LAUNCHES}, 0);
        file = span.file;
        bool is_in_call =
            item->key.major == call_track && pf_key_number(item->key.middle) < call.end;
        add_fact(launches, (struct pf_key){file, span.correlation, LAUNCH},
                 is_in_call ? call.operation : PF_NOT_SYNCHRONISING);
    }
}

bool pf_launches_next(struct pf_launches *launches, struct pf_launch *launch)
{
    if (!launches->has_kernels)
        return false;
    if (!launches->is_walking) {
        sort_launches(launches);
        pf_sorter_rewind(launches->by_correlation, PF_READ_ONCE);
        launches->is_walking = true;
    }
    for (const struct pf_item *item; (item = pf_sorter_next(launches->by_correlation));) {
        const struct pf_key *last = &launches->last;
        if (item->key.minor == KERNEL) {
            /* Correlations count up, so one below that of the file's first launch is older. */
            *launch = (struct pf_launch){
                item->payload,
                pf_key_front(last) == pf_key_front(&item->key) ? launches->last_operation
                                                               : PF_NOT_SYNCHRONISING,
                last->major == item->key.major && last->minor == FILE_HAS_LAUNCHES};
            return true;
        }
        launches->last = item->key;
        launches->last_operation = (enum pf_operation)item->payload.bytes[0];
    }
    return false;
}
