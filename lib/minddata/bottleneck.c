#include "minddata/bottleneck.h"

#include "base/text.h"

/* All in percent. */
enum {
    SATURATED_CPU = 75,
    IDLE_CPU = 20,
    SLOW_SOURCE_QUEUE = 50,
    STARVED_QUEUE = 10,
    QUEUE_GAP = 50,
    STARVED_DEVICE_EMPTY = 60,
};

/* What lies upstream of an operator. A Zip waits for its slowest branch, so of the queues that feed
 * one through inline operators, the worst counts. */
struct supply {
    bool has_queue, has_saturated;
    const struct pf_operator *lowest;   /* the queue that is least full; NULL without samples */
    const struct pf_operator *emptiest; /* the one that is most often empty */
};

#define SENTENCE(...) pf_pool_format(pool, __VA_ARGS__)->bytes

static bool is_named(const struct pf_operator *op, const char *names)
{
    return pf_is_among(pf_slice_of(op->name), names);
}

static bool takes_workers(const struct pf_operator *op)
{
    return !is_named(op, "Barrier Concat EpochCtrl Rename Repeat Shuffle Skip Take Zip");
}

static bool feeds_device(const struct pf_operator *op)
{
    return is_named(op, "DeviceQueue DataQueue");
}

static bool has_cpu_figure(const struct pf_operator *op)
{
    return op->cpu && op->cpu->samples && op->workers;
}

static bool is_saturated(const struct pf_operator *op)
{
    return op->cpu_per_worker > SATURATED_CPU;
}

static bool is_idle(const struct pf_operator *op)
{
    return has_cpu_figure(op) && op->cpu_per_worker < IDLE_CPU;
}

static bool can_be_blamed(const struct pf_operator *op)
{
    return takes_workers(op) && !feeds_device(op);
}

static void add_supply(struct supply *into, const struct pf_operator *child, struct supply upstream)
{
    if (child->has_queue) {
        upstream.lowest = child->queue_percent == PF_UNKNOWN ? NULL : child;
        upstream.emptiest = child->empty_percent == PF_UNKNOWN ? NULL : child;
    }
    into->has_queue |= child->has_queue || upstream.has_queue;
    into->has_saturated |= upstream.has_saturated || (can_be_blamed(child) && is_saturated(child));
    if (upstream.lowest &&
        (!into->lowest || upstream.lowest->queue_percent <= into->lowest->queue_percent))
        into->lowest = upstream.lowest;
    if (upstream.emptiest &&
        (!into->emptiest || upstream.emptiest->empty_percent >= into->emptiest->empty_percent))
        into->emptiest = upstream.emptiest;
}

static struct supply *trace_supplies(const struct pf_pipeline *pipeline)
{
    const struct pf_operator *ops = pipeline->operators.items;
    struct supply *supplies = pf_allocate(pipeline->operators.count, sizeof *supplies);
    for (size_t i = pipeline->tree.count; i--;) {
        const struct pf_operator *op = pipeline->tree.items[i];
        if (op->parent)
            add_supply(&supplies[op->parent - ops], op, supplies[op - ops]);
    }
    return supplies;
}

static const char *remark_on_cpu(struct pf_pool *pool, const struct pf_operator *op)
{
    if (is_saturated(op))
        return SENTENCE(
            "%s is saturated at %g%% CPU per worker: try num_parallel_workers above %lld.",
            op->label, op->cpu_per_worker, (long long)op->workers);
    if (is_idle(op) && op->workers > 1)
        return SENTENCE("%s leaves its %lld workers mostly idle at %g%% CPU each: fewer would do.",
                        op->label, (long long)op->workers, op->cpu_per_worker);
    return NULL;
}

static const char *remark_on_queues(struct pf_pool *pool, const struct pf_operator *op,
                                    const struct supply *supply)
{
    const struct pf_operator *in = supply->lowest, *emptiest = supply->emptiest;
    if (feeds_device(op) && emptiest && emptiest->empty_percent > STARVED_DEVICE_EMPTY)
        return SENTENCE(
            "%s finds the queue of %s empty %g%% of the time: the device waits for data.",
            op->label, emptiest->label, emptiest->empty_percent);
    if (is_named(op, "Batch") || op->queue_percent == PF_UNKNOWN)
        return NULL;
    if (!supply->has_queue && op->queue_percent < SLOW_SOURCE_QUEUE)
        return SENTENCE("%s is a slow source that keeps its queue only %g%% full: try "
                        "num_parallel_workers above %lld.",
                        op->label, op->queue_percent, (long long)op->workers);
    if (in && !feeds_device(op) && in->queue_percent - op->queue_percent > QUEUE_GAP)
        return SENTENCE(
            "%s falls behind %s: its input queue is %g%% full and its output queue %g%%.",
            op->label, in->label, in->queue_percent, op->queue_percent);
    return NULL;
}

/* NULL unless the operator could be the bottleneck. */
static const char *blame(struct pf_pool *pool, const struct pf_operator *op,
                         const struct supply *supply)
{
    const struct pf_operator *in = supply->lowest;
    if (is_saturated(op))
        return SENTENCE("%s runs at %g%% CPU per worker and can go no faster. Raise its "
                        "num_parallel_workers above %lld or give it less work per row.",
                        op->label, op->cpu_per_worker, (long long)op->workers);
    /* Downstream of a saturated operator, idling is the symptom and not the cause. */
    if (is_idle(op) && in && !supply->has_saturated &&
        (in->queue_percent < STARVED_QUEUE || op->queue_percent - in->queue_percent > QUEUE_GAP))
        return SENTENCE("%s waits for input at %g%% CPU per worker: the queue of %s is only %g%% "
                        "full. Raise prefetch_size and look at what slows %s.",
                        op->label, op->cpu_per_worker, in->label, in->queue_percent, in->label);
    return NULL;
}

static const char *why_no_blame(const struct pf_pipeline *pipeline)
{
    if (!pipeline->files_agree)
        return "There is no telling the bottleneck without the CPU use of each operator.";
    for (size_t i = 0; i < pipeline->operators.count; i++)
        if (has_cpu_figure(&pipeline->operators.items[i]))
            return "No bottleneck: no operator is saturated or waits for input.";
    return "There is no telling the bottleneck: the profile has no CPU samples. Profile a longer "
           "run.";
}

void pf_diagnose(struct pf_pipeline *pipeline)
{
    struct supply *supplies = trace_supplies(pipeline);
    for (size_t i = 0; i < pipeline->operators.count; i++) {
        struct pf_operator *op = &pipeline->operators.items[i];
        if (takes_workers(op)) {
            op->cpu_remark = remark_on_cpu(pipeline->pool, op);
            op->queue_remark = remark_on_queues(pipeline->pool, op, &supplies[i]);
        }
        if (!pipeline->verdict && can_be_blamed(op) &&
            (pipeline->verdict = blame(pipeline->pool, op, &supplies[i])))
            pipeline->bottleneck = op;
    }
    if (!pipeline->verdict)
        pipeline->verdict = why_no_blame(pipeline);
    free(supplies);
}
