/* A call tree as rows, one for each branch. */
#include <math.h>

#include "profile/tree_output.h"

enum { BAR_WIDTH = 10, DEEPEST_INDENT = 40, POOL_SIZE = 1 << 20 };

struct tree_rows {
    struct pf_branch_writer writer;
    struct pf_consumer *out;
    const char *metric;
    bool for_people;
    struct pf_pool *names, *texts;
    const struct pf_schema *schema;
    struct pf_buffer text;
};

static struct pf_value take_text(struct tree_rows *rows)
{
    struct pf_value value = pf_text(pf_pool_text(rows->texts, pf_buffer_slice(&rows->text)));
    rows->text.size = 0;
    return value;
}

static struct pf_value bar(struct tree_rows *rows, double share)
{
    static const char *const eighths[] = {" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    long filled = lround(fmin(fmax(share, 0), 1) * BAR_WIDTH * 8);
    pf_append_format(&rows->text, "%5.1f%% ", 100 * share);
    for (long i = 0; i < BAR_WIDTH; i++)
        pf_append_string(&rows->text, eighths[PF_MIN(PF_MAX(filled - 8 * i, 0), 8)]);
    return take_text(rows);
}

static struct pf_value indented_name(struct tree_rows *rows, const struct pf_branch *branch)
{
    pf_append_repeated(&rows->text, ' ', 2 * PF_MIN(branch->level, DEEPEST_INDENT));
    if (branch->level > DEEPEST_INDENT)
        pf_append_format(&rows->text, "[%zu] ", branch->level);
    pf_append(&rows->text, pf_text_slice(branch->path->name));
    return take_text(rows);
}

static void make_schema(struct tree_rows *rows, bool has_calls)
{
    pf_append_string(&rows->text, has_calls ? "ts,dur,self,rank,pid,tid," : "count,total,self,");
    if (has_calls && rows->metric)
        pf_append_format(&rows->text, "%s,", rows->metric);
    pf_append_string(&rows->text, has_calls && !rows->for_people ? "" : "share,");
    pf_append_string(&rows->text, rows->for_people ? "name" : "depth,name");
    rows->schema = pf_pool_columns(rows->names, pf_buffer_string(&rows->text));
    rows->text.size = 0;
}

static void put(struct pf_branch_writer *writer, const struct pf_branch *branch)
{
    struct tree_rows *rows = (struct tree_rows *)writer;
    const struct pf_record *call = branch->call;
    if (!rows->schema)
        make_schema(rows, call);
    if (pf_pool_size(rows->texts) > POOL_SIZE)
        pf_pool_clear(rows->texts);

    struct pf_value values[9], *value = values;
    *value++ = call ? pf_time(call->ts) : pf_integer(branch->count);
    *value++ = branch->total;
    *value++ = branch->self;
    if (call) {
        *value++ = pf_integer(call->track->rank);
        *value++ = pf_id_value(call->track->pid);
        *value++ = pf_id_value(call->track->tid);
        if (rows->metric)
            *value++ = branch->metric;
    }
    if (rows->for_people) {
        *value++ = bar(rows, branch->share);
        *value = indented_name(rows, branch);
    } else {
        if (!call)
            *value++ = pf_real(round(branch->share * 1e6) / 1e6);
        *value++ = pf_integer(branch->level);
        *value = pf_text(branch->path->name);
    }
    struct pf_record row = pf_row(rows->schema, values);
    pf_put(rows->out, &row);
}

static void close_rows(struct pf_branch_writer *writer)
{
    struct tree_rows *rows = (struct tree_rows *)writer;
    pf_pool_free(rows->names);
    pf_pool_free(rows->texts);
    free(rows->text.bytes);
    free(rows);
}

struct pf_branch_writer *pf_tree_rows_open(struct pf_consumer *out, const char *metric,
                                           bool for_people)
{
    if (metric && strchr(metric, ','))
        pf_misuse("--metric takes one field, not '%s'", metric);
    struct tree_rows *rows = PF_NEW(struct tree_rows);
    *rows = (struct tree_rows){.writer = {.put = put, .close = close_rows},
                               .out = out,
                               .metric = metric,
                               .for_people = for_people,
                               .names = pf_pool_new(),
                               .texts = pf_pool_new()};
    return &rows->writer;
}
