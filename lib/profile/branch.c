#include "profile/branch.h"

#include "calls/stack.h"
#include "profile/amount.h"
#include "record/field.h"
#include "record/mark.h"

void pf_put_tree(const struct pf_tree *tree, struct pf_branch_writer *out)
{
    for (const struct pf_node *node = &tree->root; (node = pf_node_next(node));) {
        struct pf_value rest = node->total;
        for (const struct pf_node *child = node->first_child; child; child = child->next_sibling)
            rest = pf_amount_subtract(rest, child->total);
        /* Children that overlap add up to more than they cover. */
        bool is_short = !tree->callers && pf_amount_compare(rest, node->self) < 0;
        struct pf_branch branch = {.path = node->path,
                                   .level = node->path->depth,
                                   .count = node->count,
                                   .total = node->total,
                                   .self = node->self,
                                   .rest = is_short ? node->self : rest,
                                   .share = pf_node_share(tree, node)};
        out->put(out, &branch);
    }
}

struct calls {
    struct pf_consumer consumer;
    const struct pf_tree *options;
    struct pf_branch_writer *out;
    struct pf_field metric;
    struct pf_stack stack;
    size_t shown; /* how many spans at the bottom of the stack were written */
    bool has_spans, has_rows;
};

static void put_call(struct calls *calls, const struct pf_record *span)
{
    const struct pf_tree *options = calls->options;
    size_t level = pf_stack_push(&calls->stack, span);
    int64_t whole = calls->stack.frames.items[0].end - calls->stack.frames.items[0].start;
    struct pf_branch branch = {
        .path = span->path,
        .level = level,
        .count = 1,
        .total = pf_time(span->dur),
        .self = pf_time(span->self),
        .rest = pf_time(span->self),
        .share = span->dur < whole ? (double)span->dur / (double)whole : 1,
        .call = span,
        .metric = options->metric ? pf_field_get(&calls->metric, span) : pf_none(),
    };
    bool is_shown = level <= calls->shown && (!options->levels || level < options->levels) &&
                    branch.share >= options->min_share;
    calls->shown = PF_MIN(calls->shown, level) + is_shown;
    if (is_shown)
        calls->out->put(calls->out, &branch);
}

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct calls *calls = (struct calls *)consumer;
    if (record->kind <= PF_END && !record->path)
        pf_fail_unnested("a call tree");
    if (record->kind == PF_SPAN) {
        calls->has_spans = true;
        put_call(calls, record);
    } else if (pf_is_mark(record, PF_MARK_FILE)) {
        pf_stack_clear(&calls->stack);
    } else if (pf_is_mark(record, PF_MARK_LOOSE)) {
        pf_fail("the records were %s, so calls no longer follow their callers; give --calls what "
                "pf-nest wrote, or leave it out",
                pf_loose_cause(record));
    }
    calls->has_rows |= record->kind == PF_ROW;
}

static void close_calls(struct pf_consumer *consumer)
{
    struct calls *calls = (struct calls *)consumer;
    if (!calls->has_spans && calls->has_rows)
        pf_fail("--calls needs the spans themselves, and the input is a table or a saved profile");
    if (!calls->has_spans)
        pf_note("the input has no spans");
    pf_field_require(&calls->metric);
    pf_field_release(&calls->metric);
    pf_stack_release(&calls->stack);
    free(calls);
}

struct pf_consumer *pf_calls_open(const struct pf_tree *options, struct pf_branch_writer *out)
{
    struct calls *calls = PF_NEW(struct calls);
    *calls = (struct calls){
        .consumer = {.put = put, .close = close_calls}, .options = options, .out = out};
    if (options->metric)
        pf_field_init(&calls->metric, pf_slice_of(options->metric));
    return &calls->consumer;
}

bool pf_calls_show(const char *field)
{
    struct pf_field named;
    pf_field_init(&named, pf_slice_of(field));
    enum pf_builtin builtin = named.builtin;
    pf_field_release(&named);
    return builtin == PF_FIELD_NAME || builtin == PF_FIELD_SELF ||
           (builtin >= PF_FIELD_RANK && builtin <= PF_FIELD_DEPTH);
}
