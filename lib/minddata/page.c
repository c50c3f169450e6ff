#include "minddata/page.h"

#include <math.h>

#include "base/text.h"
#include "base/units.h"
#include "formats/text/tabular.h"
#include "record/row_builder.h"

enum { DEEPEST_INDENT = 16 };

static struct pf_value figure(double number)
{
    return number == PF_UNKNOWN ? pf_none() : pf_real(number);
}

static void set_figures(struct pf_row_builder *row, const struct pf_operator *op)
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

void pf_put_pipeline_rows(struct pf_consumer *out, const struct pf_pipeline *pipeline)
{
    struct pf_row_builder row = {0};
    for (size_t i = 0; i < pipeline->tree.count; i++) {
        const struct pf_operator *op = pipeline->tree.items[i];
        const char *first = op == pipeline->bottleneck ? pipeline->verdict : op->cpu_remark;
        const char *second = op->queue_remark;
        pf_row_builder_start(&row);
        pf_row_builder_set(&row, "device", pf_integer(pipeline->device));
        pf_row_builder_set(&row, "id", pf_integer(op->id));
        pf_row_builder_set_string(&row, "name", op->name);
        pf_row_builder_set(&row, "parent", op->parent ? pf_integer(op->parent->id) : pf_none());
        set_figures(&row, op);
        pf_row_builder_set(&row, "bottleneck", pf_integer(op == pipeline->bottleneck));
        pf_row_builder_set_string(&row, "folder", pipeline->folder);
        pf_row_builder_set(
            &row, "advice",
            pf_text(pf_pool_format(row.pool, "%s%s%s", first ? first : "",
                                   first && second ? " " : "", second ? second : "")));
        put_row(&row, out);
    }
    pf_row_builder_release(&row);
}

static void write_heading(struct pf_buffer *out, const struct pf_pipeline *pipeline)
{
    static const struct {
        enum pf_minddata_counter counter;
        const char *label;
    } times[] = {{PF_BATCH_TIME, "per batch"},
                 {PF_PIPELINE_TIME, "in the pipeline"},
                 {PF_PUSH_TIME, "pushing to the device"}};
    pf_append_format(out, "Device %lld%s", (long long)pipeline->device,
                     *pipeline->folder ? " of " : "");
    pf_append_printable(out, pf_slice_of(pipeline->folder));
    const char *separator = ": ";
    for (size_t i = 0; i < PF_COUNT(times); i++) {
        double ms = pipeline->mean_ms[times[i].counter];
        if (ms == PF_UNKNOWN)
            continue;
        pf_append_string(out, separator);
        pf_append_duration(out, (pf_int)round(ms * PF_MILLISECOND));
        pf_append_format(out, " %s", times[i].label);
        separator = ", ";
    }
    pf_append_string(out, "\n\n");
}

static void write_tree(struct pf_sink *sink, const struct pf_pipeline *pipeline)
{
    struct pf_consumer *table = pf_tabular_open(sink, PF_TABULAR_ALIGNED);
    struct pf_row_builder row = {0};
    for (size_t i = 0; i < pipeline->tree.count; i++) {
        const struct pf_operator *op = pipeline->tree.items[i];
        int indent = 2 * (int)PF_MIN(op->depth, DEEPEST_INDENT);
        const char *star = op == pipeline->bottleneck ? " *" : "";
        pf_row_builder_start(&row);
        pf_row_builder_set(
            &row, "operator",
            pf_text(pf_pool_format(row.pool, "%*s%s%s", indent, "", op->label, star)));
        set_figures(&row, op);
        put_row(&row, table);
    }
    pf_close(table);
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

void pf_write_pipeline_page(struct pf_sink *sink, const struct pf_pipeline *pipeline)
{
    if (sink->offset + sink->buffer.size)
        pf_append_byte(&sink->buffer, '\n');
    write_heading(&sink->buffer, pipeline);
    write_tree(sink, pipeline);
    write_sentence(sink, pipeline->bottleneck ? "\n* Bottleneck: " : "\n", pipeline->verdict);
    for (size_t i = 0; i < pipeline->operators.count; i++) {
        const struct pf_operator *op = &pipeline->operators.items[i];
        if (op->cpu_remark && op != pipeline->bottleneck)
            write_sentence(sink, "- ", op->cpu_remark);
        write_sentence(sink, "- ", op->queue_remark);
    }
}
