/* The largest file that is left goes to the shard with the fewest bytes so far. */
#include "inputs/share.h"

#include "base/number.h"

/* A file costs something to open, however small it is. */
enum { OPENING_COST = 4096 };

struct load {
    uint64_t bytes;
    int64_t shard;
};

static bool read_shard(struct pf_slice index, struct pf_slice count, struct pf_shard *shard)
{
    return pf_parse_integer(index, &shard->index) && pf_parse_integer(count, &shard->count) &&
           shard->index >= 0 && shard->index < shard->count;
}

bool pf_parse_shard(const char *text, struct pf_shard *shard)
{
    struct pf_slice count = pf_slice_of(text), index;
    return pf_slice_split(&count, '/', &index) && count.bytes && read_shard(index, count, shard);
}

bool pf_shard_from_launcher(struct pf_shard *shard)
{
    /* The innermost first: mpirun and Flux inherit the variables of Slurm's jobs. */
    static const struct {
        const char *index, *count;
    } launchers[] = {
        {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
        {"PMI_RANK", "PMI_SIZE"},
        {"FLUX_TASK_RANK", "FLUX_JOB_SIZE"},
        {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
        {"SLURM_PROCID", "SLURM_NTASKS"},
    };
    for (size_t i = 0; i < PF_COUNT(launchers); i++) {
        const char *index = getenv(launchers[i].index), *count = getenv(launchers[i].count);
        if (!index || !count)
            continue;
        if (!read_shard(pf_slice_of(index), pf_slice_of(count), shard))
            pf_misuse("%s=%s and %s=%s name no shard; pass --shard I/N", launchers[i].index, index,
                      launchers[i].count, count);
        return true;
    }
    return false;
}

/* All tasks must reach the same plan. So the size of an unknown file in a folder does not count: it
 * may be the job's own log, which grows while they start. */
static uint64_t cost_of(const struct pf_listed_input *item)
{
    return OPENING_COST + (item->folder && !item->survey.holds ? 0 : item->size);
}

static int largest_first(const void *left, const void *right)
{
    const struct pf_listed_input *a = *(void *const *)left, *b = *(void *const *)right;
    return cost_of(a) != cost_of(b) ? PF_COMPARE(cost_of(b), cost_of(a)) : PF_COMPARE(a, b);
}

static bool is_lighter(struct load a, struct load b)
{
    return a.bytes != b.bytes ? a.bytes < b.bytes : a.shard < b.shard;
}

/* Adds to the lightest load, which is the top of the heap, and returns whose it was. */
static int64_t add_to_lightest(struct load *heap, size_t count, uint64_t bytes)
{
    struct load lightest = {heap[0].bytes + bytes, heap[0].shard};
    size_t place = 0;
    for (size_t child = 1; child < count; place = child, child = 2 * child + 1) {
        child += child + 1 < count && is_lighter(heap[child + 1], heap[child]);
        if (!is_lighter(heap[child], lightest))
            break;
        heap[place] = heap[child];
    }
    heap[place] = lightest;
    return lightest.shard;
}

static int64_t hash_of_list(const struct pf_inputs *inputs)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < inputs->count; i++) {
        hash = pf_hash_mix(hash, pf_hash(pf_slice_of(inputs->items[i].input.path)));
        hash = pf_hash_mix(hash, cost_of(&inputs->items[i]));
    }
    return (int64_t)(hash >> 1);
}

void pf_take_share(struct pf_inputs *inputs, struct pf_shard *shard)
{
    size_t count = inputs->count, busy = PF_MIN(count, (size_t)shard->count);
    struct pf_listed_input **by_size = pf_allocate(count, sizeof *by_size);
    struct load *heap = pf_allocate(busy, sizeof *heap);
    shard->list = hash_of_list(inputs);

    for (size_t i = 0; i < count; i++) {
        by_size[i] = &inputs->items[i];
        if (strcmp(by_size[i]->input.path, "-") == 0)
            pf_misuse("--shard shares out files, not standard input; name them");
    }
    qsort(by_size, count, sizeof *by_size, largest_first);
    for (size_t i = 0; i < busy; i++)
        heap[i].shard = (int64_t)i;
    for (size_t i = 0; i < count; i++)
        by_size[i]->is_left_out = add_to_lightest(heap, busy, cost_of(by_size[i])) != shard->index;

    pf_inputs_leave_out(inputs, NULL);
    inputs->total = count;
    free(heap);
    free(by_size);
}
