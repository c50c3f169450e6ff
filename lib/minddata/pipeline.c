#include "minddata/pipeline.h"

#include <stdio.h>

#include "base/number.h"
#include "base/units.h"

enum { IDS_SHOWN = 12 };

/* Rounds through text, to get the same digits as Python's round(). */
static double quotient(double dividend, double divisor, int decimals)
{
    char text[64];
    if (!(divisor > 0))
        return PF_UNKNOWN;
    snprintf(text, sizeof text, "%.*f", decimals, dividend / divisor);
    return strtod(text, NULL);
}

static double number_in(const struct pf_record *record, const char *field)
{
    struct pf_value value = pf_record_get(record, field);
    if (!pf_is_number(value))
        pf_fail("%s: a record lacks the number '%s'; pass on all that pf-parse writes",
                record->track->file->bytes, field);
    return pf_to_real(value);
}

static int64_t integer_in(const struct pf_record *record, const char *field)
{
    double number = number_in(record, field);
    return number >= 0 && number < 0x1p63 ? (int64_t)number : 0;
}

static struct pf_pipeline *pipeline_of(struct pf_pipelines *pipelines, const struct pf_track *track)
{
    if (pipelines->count && track->atom.serial == pipelines->last_track)
        return &pipelines->items[pipelines->last_place];
    if (!pipelines->pool)
        pipelines->pool = pf_pool_new();
    const char *file = track->file->bytes;
    struct pf_slice folder = pf_slice_between(file, basename(file));
    struct pf_track key = {.file = pf_pool_text(pipelines->pool, folder), .pid = track->pid};
    size_t place = pf_pool_number(pipelines->pool, &pf_pool_track(pipelines->pool, &key)->atom);
    if (place == pipelines->count)
        PF_PUSH(*pipelines) = (struct pf_pipeline){.device = (int64_t)track->pid.number,
                                                   .folder = key.file->bytes,
                                                   .pool = pipelines->pool};
    pipelines->last_track = track->atom.serial;
    pipelines->last_place = place;
    return &pipelines->items[place];
}

static void add_children(struct pf_operator *op, struct pf_value children)
{
    if (children.type != PF_JSON || children.text->size < strlen("[]"))
        return;
    struct pf_slice rest = {children.text->bytes + 1, children.text->size - strlen("[]")}, word;
    for (int64_t id; pf_slice_split(&rest, ',', &word) && pf_parse_integer(word, &id);)
        PF_PUSH(op->children) = id;
}

static void add_operator(struct pf_pipeline *pipeline, const struct pf_record *record)
{
    struct pf_slice name = pf_without_suffix(pf_text_slice(record->name), "Op");
    struct pf_operator op = {.id = integer_in(record, "op_id"),
                             .workers = integer_in(record, "workers"),
                             .name = pf_pool_text(pipeline->pool, name)->bytes,
                             .has_queue = pf_record_get(record, "capacity").type != PF_NONE};
    op.label = pf_pool_format(pipeline->pool, "%s(id=%lld)", op.name, (long long)op.id)->bytes;
    add_children(&op, pf_record_get(record, "children"));

    op.queue_size = op.queue_percent = op.empty_percent = op.cpu_per_worker = PF_UNKNOWN;
    double samples = op.has_queue ? number_in(record, "samples") : 0;
    op.capacity = op.has_queue ? integer_in(record, "capacity") : 0;
    if (samples > 0) {
        op.queue_size = quotient(number_in(record, "size_sum"), samples, 2);
        op.queue_percent = quotient(100 * op.queue_size, (double)op.capacity, 2);
        op.empty_percent = quotient(100 * number_in(record, "empty"), samples, 2);
    }
    PF_PUSH(pipeline->operators) = op;
}

static void add_cpu_use(struct pf_pipeline *pipeline, const struct pf_record *record)
{
    struct pf_cpu_use use = {integer_in(record, "op_id"), integer_in(record, "samples"), 0};
    if (use.samples)
        use.percent = quotient(number_in(record, "user_sum") + number_in(record, "sys_sum"),
                               (double)use.samples, 2);
    PF_PUSH(pipeline->cpu) = use;
}

static void add_batch_line(struct pf_batch_times *times, const struct pf_record *record)
{
    enum pf_minddata_counter counter = 0;
    while (counter < PF_QUEUE_SIZE && !pf_text_is(record->name, pf_minddata_counters[counter]))
        counter++;
    bool is_first = number_in(record, "batch") < 2;
    bool is_gap = counter == PF_QUEUE_SIZE; /* such a line has no time but its stamp */
    if (!is_first && (!is_gap || (record->ts && times->has_stamp))) {
        double ns = is_gap ? (double)(record->ts - times->last_stamp) : number_in(record, "time");
        times->sums[counter].count++;
        times->sums[counter].milliseconds += ns / PF_MILLISECOND;
    }
    if (is_first || is_gap) {
        times->last_stamp = record->ts;
        times->has_stamp = true;
    }
}

void pf_pipelines_add(struct pf_pipelines *pipelines, const struct pf_record *record)
{
    if (record->kind != PF_META && record->kind != PF_COUNTER)
        return;
    enum pf_minddata_file file = 0;
    while (!pf_text_is(record->cat, pf_minddata_files[file].stem))
        if (++file == PF_MINDDATA_FILES)
            return;
    struct pf_pipeline *pipeline = pipeline_of(pipelines, record->track);
    pipeline->has_file[file] = true;
    if (file == PF_MINDDATA_PIPELINE)
        add_operator(pipeline, record);
    else if (file == PF_MINDDATA_CPU)
        add_cpu_use(pipeline, record);
    else
        add_batch_line(file == PF_MINDDATA_ITERATOR ? &pipeline->iterator : &pipeline->device_queue,
                       record);
}

/* Where one of the pipeline's files is, or should be, for a message. */
static const char *path_of(const struct pf_pipeline *pipeline, enum pf_minddata_file file)
{
    const struct pf_text *path = pf_pool_format(
        pipeline->pool, "%s%s_%lld.%s", pipeline->folder, pf_minddata_files[file].stem,
        (long long)pipeline->device, pf_minddata_files[file].extension);
    return path->bytes;
}

/* Operators and CPU figures both start with their id. */
static int by_id(const void *a, const void *b)
{
    return PF_COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

static struct pf_operator *operator_of(const struct pf_pipeline *pipeline, int64_t id)
{
    return bsearch(&id, pipeline->operators.items, pipeline->operators.count,
                   sizeof(struct pf_operator), by_id);
}

static void link_children(struct pf_pipeline *pipeline, struct pf_operator *op)
{
    for (size_t i = 0; i < op->children.count; i++) {
        struct pf_operator *child = operator_of(pipeline, op->children.items[i]);
        if (!child)
            pf_note("%s: %s reads from the operator %lld, which is not listed",
                    path_of(pipeline, PF_MINDDATA_PIPELINE), op->label,
                    (long long)op->children.items[i]);
        else if (child->parent)
            pf_fail("%s: %s feeds both %s and %s, so the operators are no tree",
                    path_of(pipeline, PF_MINDDATA_PIPELINE), child->label, child->parent->label,
                    op->label);
        else
            child->parent = op;
    }
}

static void build_tree(struct pf_pipeline *pipeline)
{
    struct pf_operator *ops = pipeline->operators.items;
    size_t count = pipeline->operators.count;
    qsort(ops, count, sizeof *ops, by_id);
    for (size_t i = 1; i < count; i++)
        if (ops[i].id == ops[i - 1].id)
            pf_fail("%s: the operator %lld is listed twice; was the file read twice?",
                    path_of(pipeline, PF_MINDDATA_PIPELINE), (long long)ops[i].id);
    for (size_t i = 0; i < count; i++)
        link_children(pipeline, &ops[i]);

    PF_LIST(struct pf_operator *) waiting = {0};
    for (size_t i = count; i--;)
        if (!ops[i].parent)
            PF_PUSH(waiting) = &ops[i];
    while (waiting.count) {
        struct pf_operator *op = waiting.items[--waiting.count], *child;
        op->depth = op->parent ? op->parent->depth + 1 : 0;
        PF_PUSH(pipeline->tree) = op;
        for (size_t i = op->children.count; i--;)
            if ((child = operator_of(pipeline, op->children.items[i])))
                PF_PUSH(waiting) = child;
    }
    free(waiting.items);
    if (pipeline->tree.count < count)
        pf_fail("%s: some operators feed each other in a circle",
                path_of(pipeline, PF_MINDDATA_PIPELINE));
}

static const char *list_ids(struct pf_buffer *list, const void *items, size_t count, size_t size)
{
    for (size_t i = 0; i < PF_MIN(count, IDS_SHOWN); i++)
        pf_append_format(list, "%s%lld", i ? " " : "",
                         (long long)*(const int64_t *)((const char *)items + i * size));
    pf_append_string(list, count > IDS_SHOWN ? " ..." : "");
    return pf_buffer_string(list);
}

/* An operator that only one file has shifts the ids of the rest, so then no id can be trusted. */
static void join_cpu_use(struct pf_pipeline *pipeline)
{
    struct pf_operator *ops = pipeline->operators.items;
    struct pf_cpu_use *uses = pipeline->cpu.items;
    size_t count = pipeline->operators.count;
    qsort(uses, pipeline->cpu.count, sizeof *uses, by_id);
    pipeline->files_agree = pipeline->cpu.count == count;
    for (size_t i = 0; i < count && pipeline->files_agree; i++)
        pipeline->files_agree = uses[i].id == ops[i].id;
    for (size_t i = 0; i < count && pipeline->files_agree; i++) {
        ops[i].cpu = &uses[i];
        ops[i].cpu_per_worker = quotient(uses[i].percent, (double)ops[i].workers, 2);
    }
    if (pipeline->files_agree)
        return;
    struct pf_buffer listed = {0}, measured = {0};
    pf_note("%s has %zu operator%s (%s), but %s has %zu (%s); with this "
            "mismatch, CPU use cannot be given per operator",
            path_of(pipeline, PF_MINDDATA_PIPELINE), count, pf_plural((int64_t)count),
            list_ids(&listed, ops, count, sizeof *ops), path_of(pipeline, PF_MINDDATA_CPU),
            pipeline->cpu.count, list_ids(&measured, uses, pipeline->cpu.count, sizeof *uses));
    free(listed.bytes);
    free(measured.bytes);
}

static void take_means(struct pf_pipeline *pipeline)
{
    bool has_device_queue = pipeline->has_file[PF_MINDDATA_DEVICE_QUEUE];
    struct pf_time_sum *sums =
        (has_device_queue ? &pipeline->device_queue : &pipeline->iterator)->sums;
    /* An old iterator records no times, which leaves the gaps between its batches. */
    if (!has_device_queue && !sums[PF_BATCH_TIME].count)
        sums[PF_BATCH_TIME] = sums[PF_QUEUE_SIZE];
    for (size_t i = 0; i < PF_COUNT(pipeline->mean_ms); i++)
        pipeline->mean_ms[i] = quotient(sums[i].milliseconds, (double)sums[i].count, 3);
}

/* False if a file is missing. */
static bool finish_pipeline(struct pf_pipeline *pipeline)
{
    const bool *has_file = pipeline->has_file;
    bool has_batches = has_file[PF_MINDDATA_DEVICE_QUEUE] || has_file[PF_MINDDATA_ITERATOR];
    if (!has_file[PF_MINDDATA_PIPELINE]) {
        pf_note("%s is missing or empty, so this device's operators are unknown",
                path_of(pipeline, PF_MINDDATA_PIPELINE));
        return false;
    }
    build_tree(pipeline);
    take_means(pipeline);
    if (has_file[PF_MINDDATA_CPU])
        join_cpu_use(pipeline);
    else
        pf_note("%s is missing or empty, so CPU use is unknown",
                path_of(pipeline, PF_MINDDATA_CPU));
    if (!has_batches)
        pf_note("%s or %s is missing or empty, so batch times are unknown",
                path_of(pipeline, PF_MINDDATA_DEVICE_QUEUE),
                path_of(pipeline, PF_MINDDATA_ITERATOR));
    return has_file[PF_MINDDATA_CPU] && has_batches;
}

static int by_folder_and_device(const void *a, const void *b)
{
    const struct pf_pipeline *first = a, *second = b;
    int order = strverscmp(first->folder, second->folder);
    return order ? order : PF_COMPARE(first->device, second->device);
}

static void release(struct pf_pipeline *pipeline)
{
    for (size_t i = 0; i < pipeline->operators.count; i++)
        free(pipeline->operators.items[i].children.items);
    free(pipeline->operators.items);
    free(pipeline->tree.items);
    free(pipeline->cpu.items);
}

bool pf_pipelines_finish(struct pf_pipelines *pipelines)
{
    if (!pipelines->count)
        pf_fail("the input holds no MindData profile; give pf-parse the folder that has "
                "pipeline_profiling_N.json");
    qsort(pipelines->items, pipelines->count, sizeof *pipelines->items, by_folder_and_device);
    bool is_whole = true;
    size_t kept = 0;
    for (size_t i = 0; i < pipelines->count; i++) {
        struct pf_pipeline *pipeline = &pipelines->items[i];
        is_whole &= finish_pipeline(pipeline);
        if (pipeline->operators.count)
            pipelines->items[kept++] = *pipeline;
        else
            release(pipeline);
    }
    pipelines->count = kept;
    if (!kept)
        pf_fail("there is no pipeline to show");
    return is_whole;
}

void pf_pipelines_release(struct pf_pipelines *pipelines)
{
    for (size_t i = 0; i < pipelines->count; i++)
        release(&pipelines->items[i]);
    free(pipelines->items);
    pf_pool_free(pipelines->pool);
}
