#include "minddata/summary.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/number.h"
#include "base/text.h"
#include "formats/text/tabular.h"
#include "io/sink.h"

/* Both files at once, laid out as Python's json and csv modules would. Each key has a list. */
struct summary {
    struct pf_buffer *json, *csv;
    const char *key; /* of the next list; it is written with the first element, so an empty list is
                        left out */
    bool has_list;
    struct pf_buffer cell;
};

static void open_list(struct summary *summary)
{
    pf_append_format(summary->json, "%s\"%s\": [", summary->has_list ? "], " : "{", summary->key);
    pf_append_format(summary->csv, "%s%s", summary->has_list ? "\r\n" : "", summary->key);
    summary->has_list = true;
    summary->key = NULL;
}

static void add_element(struct summary *summary, struct pf_slice text, bool is_string)
{
    if (summary->key)
        open_list(summary);
    else
        pf_append_string(summary->json, ", ");
    (is_string ? pf_append_json : pf_append)(summary->json, text);
    pf_append_byte(summary->csv, ',');
    pf_append_csv(summary->csv, text);
}

static void add_string(struct summary *summary, const char *string)
{
    if (string)
        add_element(summary, pf_slice_of(string), true);
}

static void add_cell(struct summary *summary)
{
    add_element(summary, pf_buffer_slice(&summary->cell), false);
    summary->cell.size = 0;
}

static void add_integer(struct summary *summary, int64_t integer)
{
    pf_append_integer(&summary->cell, integer);
    add_cell(summary);
}

static void add_figure(struct summary *summary, double figure)
{
    pf_append_real(&summary->cell, figure);
    if (figure != PF_UNKNOWN && !strpbrk(pf_buffer_string(&summary->cell), ".e"))
        pf_append_string(&summary->cell, ".0");
    add_cell(summary);
}

static void add_children(struct summary *summary, const struct pf_operator *op)
{
    pf_append_byte(&summary->cell, '[');
    for (size_t i = 0; i < op->children.count; i++)
        pf_append_format(&summary->cell, "%s%lld", i ? ", " : "", (long long)op->children.items[i]);
    pf_append_byte(&summary->cell, ']');
    add_cell(summary);
}

enum column { LABEL, NAME, ID, WORKERS, SIZE, FULL, EMPTY, CHILDREN, PARENT, PER_WORKER };
static const char *const column_keys[] = {
    "pipeline_ops",          "op_names",           "op_ids",
    "num_workers",           "queue_average_size", "queue_utilization_pct",
    "queue_empty_freq_pct",  "children_ids",       "parent_id",
    "avg_cpu_pct_per_worker"};

static void add_column(struct summary *summary, const struct pf_pipeline *pipeline,
                       enum column column)
{
    summary->key = column_keys[column];
    for (size_t i = 0; i < pipeline->operators.count; i++) {
        const struct pf_operator *op = &pipeline->operators.items[i];
        const double figures[] = {[SIZE] = op->queue_size,
                                  [FULL] = op->queue_percent,
                                  [EMPTY] = op->empty_percent,
                                  [PER_WORKER] = op->cpu_per_worker};
        if (column == LABEL || column == NAME)
            add_string(summary, column == LABEL ? op->label : op->name);
        else if (column == ID || column == WORKERS)
            add_integer(summary, column == ID ? op->id : op->workers);
        else if (column == CHILDREN)
            add_children(summary, op);
        else if (column == PARENT)
            add_integer(summary, op->parent ? op->parent->id : -1);
        else
            add_figure(summary, figures[column]);
    }
}

static void add_measurements(struct summary *summary, const struct pf_pipeline *pipeline)
{
    for (enum column column = LABEL; column < PER_WORKER; column++)
        add_column(summary, pipeline, column);
    summary->key = "avg_cpu_pct";
    if (!pipeline->cpu.count)
        open_list(summary);
    for (size_t i = 0; i < pipeline->cpu.count; i++)
        if (pipeline->cpu.items[i].samples)
            add_figure(summary, pipeline->cpu.items[i].percent);
        else
            add_integer(summary, 0);
    summary->key = "per_batch_time";
    add_figure(summary, pipeline->mean_ms[PF_BATCH_TIME]);
    summary->key = "per_pipeline_time";
    add_figure(summary, pipeline->mean_ms[PF_PIPELINE_TIME]);
    summary->key = "per_push_queue_time";
    add_figure(summary, pipeline->mean_ms[PF_PUSH_TIME]);
}

static void add_findings(struct summary *summary, const struct pf_pipeline *pipeline)
{
    add_column(summary, pipeline, PER_WORKER);
    summary->key = "cpu_analysis_details";
    for (size_t i = 0; i < pipeline->operators.count; i++)
        add_string(summary, pipeline->operators.items[i].cpu_remark);
    summary->key = "queue_analysis_details";
    for (size_t i = 0; i < pipeline->operators.count; i++)
        add_string(summary, pipeline->operators.items[i].queue_remark);
    if (!pipeline->bottleneck)
        return;
    summary->key = "bottleneck_warning";
    add_string(summary, pipeline->bottleneck->label);
    summary->key = "bottleneck_suggestion";
    add_string(summary, pipeline->verdict);
}

static struct pf_sink *open_file(const char *folder, int64_t device, const char *extension)
{
    struct pf_buffer path = {0};
    pf_append_format(&path, "%s/" PF_MINDDATA_SUMMARY_STEM "_%lld.%s", folder, (long long)device,
                     extension);
    struct pf_sink *sink = pf_sink_open(pf_buffer_string(&path), false);
    free(path.bytes);
    return sink;
}

void pf_write_minddata_summary(const char *folder, const struct pf_pipeline *pipeline)
{
    struct pf_sink *json = open_file(folder, pipeline->device, "json"),
                   *csv = open_file(folder, pipeline->device, "csv");
    struct summary summary = {.json = &json->buffer, .csv = &csv->buffer};
    add_measurements(&summary, pipeline);
    if (pipeline->files_agree)
        add_findings(&summary, pipeline);
    pf_append_string(summary.json, "]}");
    pf_append_string(summary.csv, "\r\n");
    pf_sink_close(json);
    pf_sink_close(csv);
    free(summary.cell.bytes);
}

void pf_prepare_minddata_summaries(const char *folder, const struct pf_pipelines *pipelines)
{
    const struct pf_pipeline *all = pipelines->items;
    for (size_t i = 0; i < pipelines->count; i++)
        for (size_t j = 0; j < i; j++)
            if (all[i].device == all[j].device)
                pf_fail("'%s' and '%s' both have a device %lld, and so the same summary file; give "
                        "pf-parse one folder at a time",
                        all[j].folder, all[i].folder, (long long)all[i].device);
    if (mkdir(folder, 0777) != 0 && errno != EEXIST)
        pf_fail("cannot make the folder %s: %s", folder, strerror(errno));
}
