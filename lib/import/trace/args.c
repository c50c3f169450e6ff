#include "import/trace/args.h"

static const struct {
    size_t count;
    const char *names[PF_LEAD_LIMIT];
} leads[] = {
    [PF_LEAD_ID] = {1, {"id"}},
    [PF_LEAD_PHASE] = {1, {"phase"}},
    [PF_LEAD_PHASE_AND_ID] = {2, {"phase", "id"}},
    [PF_LEAD_TALLY] = {4, {"count", "sum", "min", "max"}},
};

struct planned_arg {
    const struct pf_arg *arg;
    const struct pf_hashed_arg *hashed;
    bool is_resolved;
};

/* The args of one outline that are kept, and the shape that they had last. */
struct pf_arg_plan {
    bool is_for_meta;
    enum pf_lead lead;
    uint64_t pool_base; /* of the shape */
    const struct pf_shape *shape;
    size_t count;
    struct planned_arg args[];
};

void pf_args_release(struct pf_args *args)
{
    pf_hashes_release(&args->hashes);
    free(args->values.items);
    free(args->names.items);
    free(args->name.bytes);
}

PF_INLINE void read_value(struct pf_labels *labels, const struct pf_token *token,
                          struct pf_value *value)
{
    if (token->whole == token->size && token->size - 1 < 19) {
        value->type = PF_INTEGER;
        value->integer = pf_digits(token->bytes, token->whole);
    } else if (token->type != PF_TOKEN_NUMBER || !pf_parse_number(pf_token_slice(token), value)) {
        value->type = token->type == PF_TOKEN_JSON ? PF_JSON : PF_TEXT;
        value->text = pf_label_text(labels, pf_token_slice(token));
    }
}

struct pf_value pf_token_value(struct pf_labels *labels, const struct pf_token *token)
{
    struct pf_value value;
    read_value(labels, token, &value);
    return value;
}

static void make_plan(const struct pf_args *args, const struct pf_event *event, bool is_for_meta)
{
    struct pf_outline *outline = event->outline;
    if (!outline->plan)
        outline->plan =
            pf_arena_take(outline->arena,
                          sizeof *outline->plan + outline->arg_count * sizeof(struct planned_arg));
    struct pf_arg_plan *plan = outline->plan;
    *plan = (struct pf_arg_plan){.is_for_meta = is_for_meta};
    for (const struct pf_arg *arg = outline->args; arg < outline->args + outline->arg_count;
         arg++) {
        const struct pf_hashed_arg *hashed = pf_hashed_arg(arg->key);
        if (hashed && pf_event_arg(event, hashed->resolved_key) != &pf_null_token)
            hashed = NULL;
        if (is_for_meta || pf_import_keeps_arg(args->options, arg->key) ||
            (hashed && pf_import_keeps_arg(args->options, pf_slice_of(hashed->resolved_key))))
            plan->args[plan->count++] = (struct planned_arg){arg, hashed, false};
    }
}

static void make_shape(struct pf_args *args, struct pf_arg_plan *plan, enum pf_lead lead)
{
    args->names.count = 0;
    for (size_t i = 0; i < leads[lead].count; i++)
        PF_PUSH(args->names) = pf_pool_string(args->labels->pool, leads[lead].names[i]);
    for (const struct planned_arg *arg = plan->args; arg < plan->args + plan->count; arg++) {
        args->name.size = 0;
        pf_append_string(&args->name, PF_ARGS);
        pf_append(&args->name,
                  arg->is_resolved ? pf_slice_of(arg->hashed->resolved_key) : arg->arg->key);
        PF_PUSH(args->names) = pf_pool_text(args->labels->pool, pf_buffer_slice(&args->name));
    }
    plan->shape = pf_pool_shape(args->labels->pool, args->names.items, args->names.count);
    plan->lead = lead;
    plan->pool_base = args->labels->pool->base;
}

void pf_args_fill(struct pf_args *args, const struct pf_event *event, enum pf_lead lead,
                  struct pf_record *record)
{
    bool is_meta = record->kind == PF_META;
    if (PF_UNLIKELY(!event->outline->plan || event->outline->plan->is_for_meta != is_meta))
        make_plan(args, event, is_meta);
    struct pf_arg_plan *plan = event->outline->plan;
    bool shape_is_stale = plan->lead != lead || plan->pool_base != args->labels->pool->base;

    PF_RESERVE(args->values, PF_LEAD_LIMIT + plan->count);
    struct pf_value *value = args->values.items;
    for (size_t i = 0; i < leads[lead].count; i++)
        *value++ = args->lead[i];
    for (struct planned_arg *arg = plan->args, *end = arg + plan->count; arg < end;
         arg++, value++) {
        const struct pf_token *token = &event->tokens[arg->arg->place];
        if (arg->hashed) {
            const struct pf_text *name =
                pf_hashes_resolve(&args->hashes, args->labels->pool, arg->hashed->table, token);
            shape_is_stale |= arg->is_resolved != (name != NULL);
            arg->is_resolved = name;
            if (name) {
                *value = pf_text(name);
                continue;
            }
        }
        read_value(args->labels, token, value);
    }
    if (PF_UNLIKELY(shape_is_stale))
        make_shape(args, plan, lead);
    record->shape = plan->shape;
    record->values = args->values.items;
}
