#include "minddata/diagnosis.h"

#include <math.h>

#include "base/text.h"
#include "base/units.h"
#include "formats/text/tabular.h"
#include "record/row_builder.h"

enum { DEEPEST_INDENT = 16 };

static const char *const time_labels[PF_QUEUE_SIZE] = {[PF_BATCH_TIME] = "per batch",
                                                       [PF_PIPELINE_TIME] = "in the pipeline",
                                                       [PF_PUSH_TIME] = "pushing to the device"};

static struct pf_value figure(double number)
{
    return number == PF_UNKNOWN ? pf_none() : pf_real(number);
}

static struct pf_value mean_time(const struct pf_pipeline *pipeline, enum pf_minddata_counter which)
{
    double ms = pipeline->mean_ms[which];
    return ms == PF_UNKNOWN ? pf_none() : pf_time((pf_int)round(ms * PF_MILLISECOND));
}

static void row_builder_figures(struct pf_row_builder *row, const struct pf_operator *op)
{
    bool has_cpu = op->cpu && op->cpu->samples;
    pf_row_builder_set(row, "workers", pf_integer(op->workers));
    pf_row_builder_set(row, "cpu_pct", figure(has_cpu ? op->cpu->percent : PF_UNKNOWN));
    pf_row_builder_set(row, "worker_pct", figure(has_cpu ? op->cpu_per_worker : PF_UNKNOWN));
    pf_row_builder_set(row, "queue", figure(op->queue_size));
    pf_row_builder_set(row, "capacity", op->capacity ? pf_integer(op->capacity) : pf_none());
    pf_row_builder_set(row, "full_pct", figure(op->queue_percent));
    pf_row_builder_set(row, "empty_pct", figure(op->empty_percent));
}

static void put_row(struct pf_row_builder *row, struct pf_consumer *out)
{
    struct pf_record record = {.kind = PF_ROW};
    pf_row_builder_finish(row, &record);
    pf_put(out, &record);
}

void pf_put_pipeline_rows(struct pf_consumer *out, const struct pf_pipeline *pipeline,
                          const struct pf_diagnosis *diagnosis)
{
    struct pf_row_builder row = {0};
    struct pf_buffer advice = {0};
    for (size_t i = 0; i < pipeline->tree.count; i++) {
        const struct pf_operator *op = pipeline->tree.items[i];
        const struct pf_remarks *remarks = &diagnosis->remarks[op - pipeline->operators.items];
        const char *sentences[] = {op == diagnosis->bottleneck ? diagnosis->verdict : remarks->cpu,
                                   remarks->queue};
        advice.size = 0;
        for (size_t j = 0; j < PF_COUNT(sentences); j++)
            if (sentences[j])
                pf_append_format(&advice, "%s%s", advice.size ? " " : "", sentences[j]);

        pf_row_builder_start(&row);
        pf_row_builder_set(&row, "device", pf_integer(pipeline->device));
        pf_row_builder_set(&row, "id", pf_integer(op->id));
        pf_row_builder_set_string(&row, "name", op->name);
        pf_row_builder_set(&row, "parent", op->parent ? pf_integer(op->parent->id) : pf_none());
        row_builder_figures(&row, op);
        pf_row_builder_set(&row, "bottleneck", pf_integer(op == diagnosis->bottleneck));
        pf_row_builder_set_string(&row, "folder", pipeline->folder);
        pf_row_builder_set_string(&row, "advice", pf_buffer_string(&advice));
        put_row(&row, out);
    }
    free(advice.bytes);
    pf_row_builder_release(&row);
}

static void write_heading(struct pf_buffer *out, const struct pf_pipeline *pipeline)
{
    static const enum pf_minddata_counter order[] = {PF_BATCH_TIME, PF_PIPELINE_TIME, PF_PUSH_TIME};
    pf_append_format(out, "Device %lld%s", (long long)pipeline->device,
                     *pipeline->folder ? " of " : "");
    pf_append_printable(out, pf_slice_of(pipeline->folder));
    const char *separator = ": ";
    for (size_t i = 0; i < PF_COUNT(order); i++) {
        struct pf_value time = mean_time(pipeline, order[i]);
        if (time.type == PF_NONE)
            continue;
        pf_append_string(out, separator);
        pf_append_duration(out, time.integer);
        pf_append_format(out, " %s", time_labels[order[i]]);
        separator = ", ";
    }
    pf_append_string(out, "\n\n");
}

static void write_tree(struct pf_sink *sink, const struct pf_pipeline *pipeline,
                       const struct pf_operator *bottleneck)
{
    struct pf_consumer *table = pf_tabular_open(sink, PF_TABULAR_ALIGNED);
    struct pf_row_builder row = {0};
    struct pf_buffer label = {0};
    for (size_t i = 0; i < pipeline->tree.count; i++) {
        const struct pf_operator *op = pipeline->tree.items[i];
        label.size = 0;
        pf_append_repeated(&label, ' ', 2 * PF_MIN(op->depth, DEEPEST_INDENT));
        pf_append_format(&label, "%s%s", op->label, op == bottleneck ? " *" : "");
        pf_row_builder_start(&row);
        pf_row_builder_set_string(&row, "operator", pf_buffer_string(&label));
        row_builder_figures(&row, op);
        put_row(&row, table);
    }
    pf_close(table);
    free(label.bytes);
    pf_row_builder_release(&row);
}

static void write_sentence(struct pf_sink *sink, const char *lead, const char *sentence)
{
    if (!sentence)
        return;
    pf_append_string(&sink->buffer, lead);
    pf_append_printable(&sink->buffer, pf_slice_of(sentence));
    pf_sink_write(sink, pf_slice_of("\n"));
}

void pf_write_pipeline_page(struct pf_sink *sink, const struct pf_pipeline *pipeline,
                            const struct pf_diagnosis *diagnosis)
{
    if (sink->offset + sink->buffer.size)
        pf_append_byte(&sink->buffer, '\n');
    write_heading(&sink->buffer, pipeline);
    write_tree(sink, pipeline, diagnosis->bottleneck);
    write_sentence(sink, diagnosis->bottleneck ? "\n* Bottleneck: " : "\n", diagnosis->verdict);
    for (size_t i = 0; i < diagnosis->count; i++) {
        if (&pipeline->operators.items[i] != diagnosis->bottleneck)
            write_sentence(sink, "- ", diagnosis->remarks[i].cpu);
        write_sentence(sink, "- ", diagnosis->remarks[i].queue);
    }
}
