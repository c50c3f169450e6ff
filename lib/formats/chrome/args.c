#include "formats/chrome/args.h"

#include "record/dialect_fields.h"

static const char *const own_names[PF_OWN_FIELDS] = {
    [PF_OWN_PHASE] = "phase",
    [PF_OWN_ID] = "id",
    [PF_OWN_COUNT] = "count",
    [PF_OWN_SUM] = "sum",
    [PF_OWN_MIN] = "min",
    [PF_OWN_MAX] = "max",
    [PF_OWN_DEVICE] = PF_DEVICE,
    [PF_OWN_CLASS] = PF_CLASS,
    [PF_OWN_BYTES] = PF_BYTES,
    [PF_OWN_COLLECTIVE] = PF_COLLECTIVE,
    [PF_OWN_QUEUES] = PF_QUEUES,
    [PF_OWN_GROUP] = PF_GROUP,
    [PF_OWN_SEQUENCE] = PF_SEQUENCE,
    [PF_OWN_CORRELATION] = PF_CORRELATION,
    [PF_OWN_ID_SCOPE] = PF_ID_SCOPE,
    [PF_OWN_BINDS_NEXT] = PF_BINDS_NEXT,
    [PF_OWN_BIND_ID] = PF_BIND_ID,
    [PF_OWN_FLOW_IN] = PF_FLOW_IN,
    [PF_OWN_FLOW_OUT] = PF_FLOW_OUT,
    [PF_OWN_FLOW_SCOPE] = PF_FLOW_SCOPE,
    [PF_OWN_INSTANT_SCOPE] = PF_INSTANT_SCOPE,
};

enum { BEFORE_ARGS = (1 << PF_OWN_AFTER_ARGS) - 1 };

struct planned_arg {
    const struct pf_arg *arg;
    const struct pf_hashed_arg *hashed;
    bool is_resolved;
};

/* The args of one key_list that are kept, and the schema that they had last. */
struct pf_arg_plan {
    bool is_for_meta;
    uint32_t own_fields;
    uint64_t pool_base; /* of the schema */
    const struct pf_schema *schema;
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
    struct pf_key_list *key_list = event->key_list;
    if (!key_list->plan)
        key_list->plan =
            pf_arena_take(key_list->arena, sizeof *key_list->plan +
                                               key_list->arg_count * sizeof(struct planned_arg));
    struct pf_arg_plan *plan = key_list->plan;
    *plan = (struct pf_arg_plan){.is_for_meta = is_for_meta};
    for (const struct pf_arg *arg = key_list->args; arg < key_list->args + key_list->arg_count;
         arg++) {
        const struct pf_hashed_arg *hashed = pf_hashed_arg(arg->key);
        if (hashed && pf_event_arg(event, hashed->resolved_key) != &pf_null_token)
            hashed = NULL;
        if (is_for_meta || pf_import_keeps_arg(args->options, arg->key) ||
            (hashed && pf_import_keeps_arg(args->options, pf_slice_of(hashed->resolved_key))))
            plan->args[plan->count++] = (struct planned_arg){arg, hashed, false};
    }
}

static void name_own_fields(struct pf_args *args, uint32_t fields)
{
    for (; fields; fields &= fields - 1)
        PF_PUSH(args->names) = pf_pool_string(args->labels->pool, own_names[__builtin_ctz(fields)]);
}

PF_INLINE struct pf_value *copy_own_fields(struct pf_value *to, const struct pf_own_fields *own,
                                           uint32_t fields)
{
    for (; fields; fields &= fields - 1)
        *to++ = own->values[__builtin_ctz(fields)];
    return to;
}

static void make_schema(struct pf_args *args, struct pf_arg_plan *plan, uint32_t own_fields)
{
    args->names.count = 0;
    name_own_fields(args, own_fields & BEFORE_ARGS);
    for (const struct planned_arg *arg = plan->args; arg < plan->args + plan->count; arg++) {
        args->name.size = 0;
        pf_append_string(&args->name, PF_ARGS);
        bool is_renamed = arg->hashed && arg->is_resolved;
        pf_append(&args->name, is_renamed ? pf_slice_of(arg->hashed->resolved_key) : arg->arg->key);
        PF_PUSH(args->names) = pf_pool_text(args->labels->pool, pf_buffer_slice(&args->name));
    }
    name_own_fields(args, own_fields & ~(uint32_t)BEFORE_ARGS);
    plan->schema = pf_pool_schema(args->labels->pool, args->names.items, args->names.count);
    plan->own_fields = own_fields;
    plan->pool_base = args->labels->pool->base;
}

void pf_args_fill(struct pf_args *args, const struct pf_event *event,
                  const struct pf_own_fields *own, struct pf_record *record)
{
    bool is_meta = record->kind == PF_META;
    if (PF_UNLIKELY(!event->key_list->plan || event->key_list->plan->is_for_meta != is_meta))
        make_plan(args, event, is_meta);
    struct pf_arg_plan *plan = event->key_list->plan;
    bool schema_is_stale =
        plan->own_fields != own->present || plan->pool_base != args->labels->pool->base;

    PF_RESERVE(args->values, PF_OWN_FIELDS + plan->count);
    struct pf_value *value = copy_own_fields(args->values.items, own, own->present & BEFORE_ARGS);
    for (struct planned_arg *arg = plan->args, *end = arg + plan->count; arg < end;
         arg++, value++) {
        const struct pf_token *token = &event->tokens[arg->arg->place];
        if (arg->hashed) {
            const struct pf_text *name =
                pf_hashes_resolve(&args->hashes, args->labels->pool, arg->hashed->table, token);
            schema_is_stale |= arg->is_resolved != (name != NULL);
            arg->is_resolved = name;
            if (name) {
                *value = pf_text(name);
                continue;
            }
        }
        read_value(args->labels, token, value);
    }
    copy_own_fields(value, own, own->present & ~(uint32_t)BEFORE_ARGS);
    if (PF_UNLIKELY(schema_is_stale))
        make_schema(args, plan, own->present);
    record->schema = plan->schema;
    record->values = args->values.items;
}
