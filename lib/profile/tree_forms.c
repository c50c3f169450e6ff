/* A call tree as folded stacks, as DOT and as Hatchet's JSON. Each is written as its branches come,
 * with a stack for what it must remember of their ancestors. */
#include "base/number.h"
#include "base/text.h"
#include "base/units.h"
#include "formats/text/readable.h"
#include "profile/tree_output.h"

/* A node for Hatchet that may yet get children. */
struct open_node {
    size_t metrics;              /* where its own begin in the form's `metrics` */
    struct pf_value left, least; /* its total less its children's, and the floor of that */
};

struct form {
    struct pf_branch_writer writer;
    struct pf_sink *sink;
    const char *metric;
    size_t count;
    PF_LIST(size_t) stack; /* for each ancestor: where its frame ends in `text`, or its DOT id */
    PF_LIST(struct open_node) nodes;
    struct pf_buffer text, metrics;
};

static struct pf_branch_writer *open_form(struct pf_branch_writer writer, struct pf_sink *sink,
                                          const char *metric)
{
    struct form *form = PF_NEW(struct form);
    *form = (struct form){.writer = writer, .sink = sink, .metric = metric};
    return &form->writer;
}

static void free_form(struct pf_branch_writer *writer)
{
    struct form *form = (struct form *)writer;
    free(form->stack.items);
    free(form->nodes.items);
    free(form->text.bytes);
    free(form->metrics.bytes);
    free(form);
}

static struct pf_slice shown_name(const struct pf_branch *branch)
{
    const struct pf_text *name = branch->path->name;
    return name->size ? pf_text_slice(name) : pf_slice_of("(unnamed)");
}

/* A semicolon would separate frames. flamegraph.pl would take a last word that is a number for a
 * second count. */
static void append_frame(struct pf_buffer *line, struct pf_slice name)
{
    size_t start = line->size;
    pf_append_printable(line, name);
    for (size_t i = start; i < line->size; i++)
        if (line->bytes[i] == ';')
            line->bytes[i] = ':';
    size_t end = line->size;
    while (end > start && (pf_is_digit(line->bytes[end - 1]) || line->bytes[end - 1] == '.'))
        end--;
    if (end > start && line->bytes[end - 1] == ' ')
        line->bytes[end - 1] = '_';
}

static void put_folded(struct pf_branch_writer *writer, const struct pf_branch *branch)
{
    struct form *form = (struct form *)writer;
    struct pf_buffer *out = &form->sink->buffer;
    form->stack.count = branch->level;
    form->text.size = branch->level ? PF_LAST(form->stack) : 0;
    pf_append_string(&form->text, branch->level ? ";" : "");
    append_frame(&form->text, shown_name(branch));
    PF_PUSH(form->stack) = form->text.size;

    double amount = pf_to_real(branch->rest);
    if (amount < 0 && branch->rest.type != PF_TIME)
        pf_fail("folded stacks cannot hold the negative figure of %.*s",
                PF_SHOW(shown_name(branch)));
    if (amount <= 0)
        return;
    pf_append(out, pf_buffer_slice(&form->text));
    pf_append_byte(out, ' ');
    if (branch->rest.type == PF_REAL)
        pf_append_format(out, "%.9f", amount);
    else
        pf_append_integer(out, branch->rest.integer);
    pf_append_byte(out, '\n');
    pf_sink_wrote(form->sink);
}

struct pf_branch_writer *pf_folded_open(struct pf_sink *sink)
{
    return open_form((struct pf_branch_writer){put_folded, free_form}, sink, NULL);
}

static void append_label(struct form *form, struct pf_slice name)
{
    struct pf_buffer *out = &form->sink->buffer;
    form->text.size = 0;
    pf_append_label(&form->text, name); /* cut short, as Graphviz refuses long strings */
    for (size_t i = 0; i < form->text.size; i++) {
        char byte = form->text.bytes[i];
        pf_append_string(out, byte == '"' || byte == '\\' ? "\\" : "");
        pf_append_byte(out, byte);
        pf_append_string(out, byte == '&' ? "amp;" : ""); /* Graphviz reads entities */
    }
}

static void start_dot(struct pf_buffer *out)
{
    pf_append_string(out, "digraph calls {\n  node [shape=box, style=filled, fontname=sans];\n");
}

static void put_dot(struct pf_branch_writer *writer, const struct pf_branch *branch)
{
    struct form *form = (struct form *)writer;
    struct pf_buffer *out = &form->sink->buffer;
    size_t id = form->count++;
    if (id == 0)
        start_dot(out);
    pf_append_format(out, "  n%zu [label=\"", id);
    append_label(form, shown_name(branch));
    pf_append_string(out, "\\ntotal ");
    pf_append_readable(out, branch->total);
    pf_append_format(out, " (%.1f%%)\\nself ", 100 * branch->share);
    pf_append_readable(out, branch->self);
    pf_append_format(out, "\\n%lld call%s\", fillcolor=\"0.07 %.2f 1\"];\n",
                     (long long)branch->count, pf_plural(branch->count),
                     0.7 * PF_MIN(PF_MAX(branch->share, 0), 1));
    form->stack.count = branch->level;
    if (branch->level)
        pf_append_format(out, "  n%zu -> n%zu;\n", PF_LAST(form->stack), id);
    PF_PUSH(form->stack) = id;
    pf_sink_wrote(form->sink);
}

static void close_dot(struct pf_branch_writer *writer)
{
    struct form *form = (struct form *)writer;
    if (!form->count)
        start_dot(&form->sink->buffer);
    pf_append_string(&form->sink->buffer, "}\n");
    free_form(writer);
}

struct pf_branch_writer *pf_dot_open(struct pf_sink *sink)
{
    return open_form((struct pf_branch_writer){.put = put_dot, .close = close_dot}, sink, NULL);
}

static void append_seconds(struct pf_buffer *out, pf_int ns)
{
    pf_int size = ns < 0 ? -ns : ns;
    pf_append_string(out, ns < 0 ? "-" : "");
    pf_append_integer(out, size / PF_SECOND);
    /* Print the fraction after a 1, which keeps its leading zeros, and overwrite that with the
     * point. */
    size_t point = out->size;
    pf_append_integer(out, PF_SECOND + size % PF_SECOND);
    out->bytes[point] = '.';
}

static void append_metric(struct form *form, struct pf_buffer *out, const char *name,
                          const char *suffix, struct pf_value value)
{
    form->text.size = 0;
    pf_append_utf8(&form->text, pf_slice_of(name));
    pf_append_string(&form->text, suffix);
    pf_append_byte(out, ',');
    pf_append_json(out, pf_buffer_slice(&form->text));
    pf_append_byte(out, ':');
    if (value.type == PF_TIME)
        append_seconds(out, value.integer);
    else
        pf_append_json_value(out, value);
}

/* A node's metrics follow its children, since `time` is what those leave of its total. */
static void end_nodes(struct form *form, size_t level)
{
    struct pf_buffer *out = &form->sink->buffer;
    for (; form->nodes.count > level; form->nodes.count--) {
        const struct open_node *node = &PF_LAST(form->nodes);
        pf_append_string(out, "],\"metrics\":{");
        pf_append(out, pf_slice_from(pf_buffer_slice(&form->metrics), node->metrics));
        form->metrics.size = node->metrics;
        bool is_short = pf_amount_compare(node->left, node->least) < 0;
        append_metric(form, out, "time", "", is_short ? node->least : node->left);
        pf_append_string(out, "}}");
        pf_sink_wrote(form->sink);
    }
}

static void hold_metrics(struct form *form, const struct pf_branch *branch)
{
    struct pf_buffer *held = &form->metrics;
    const struct pf_record *call = branch->call;
    pf_append_string(held, "\"count\":");
    pf_append_integer(held, branch->count);
    if (call) {
        append_metric(form, held, "ts", "", pf_time(call->ts));
        append_metric(form, held, "dur", "", branch->total);
        append_metric(form, held, "rank", "", pf_integer(call->track->rank));
        append_metric(form, held, "pid", "", pf_id_value(call->track->pid));
        append_metric(form, held, "tid", "", pf_id_value(call->track->tid));
    }
    if (form->metric && strcmp(form->metric, "time") != 0) {
        if (!call)
            append_metric(form, held, form->metric, " (inc)", branch->total);
        append_metric(form, held, form->metric, "", call ? branch->metric : branch->rest);
    }
    append_metric(form, held, "time", " (inc)", branch->total);
}

static void put_hatchet(struct pf_branch_writer *writer, const struct pf_branch *branch)
{
    struct form *form = (struct form *)writer;
    struct pf_buffer *out = &form->sink->buffer;
    bool is_first_child = form->nodes.count == branch->level;
    end_nodes(form, branch->level);
    if (branch->level)
        PF_LAST(form->nodes).left = pf_amount_subtract(PF_LAST(form->nodes).left, branch->total);
    PF_PUSH(form->nodes) = (struct open_node){form->metrics.size, branch->total, branch->rest};
    hold_metrics(form, branch);
    pf_append_string(out, !form->count++ ? "[" : is_first_child ? "" : ",");
    pf_append_string(out, "\n{\"frame\":{\"name\":");
    pf_append_json(out, shown_name(branch));
    pf_append_string(out, ",\"type\":\"function\"},\"children\":[");
    pf_sink_wrote(form->sink);
}

static void close_hatchet(struct pf_branch_writer *writer)
{
    struct form *form = (struct form *)writer;
    end_nodes(form, 0);
    pf_append_string(&form->sink->buffer, form->count ? "\n]\n" : "[]\n");
    free_form(writer);
}

struct pf_branch_writer *pf_hatchet_open(struct pf_sink *sink, const char *metric)
{
    return open_form((struct pf_branch_writer){.put = put_hatchet, .close = close_hatchet}, sink,
                     metric);
}
