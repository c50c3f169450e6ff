#include "formats/chrome/args.h"

#include "record/dialect_fields.h"
#include "record/entry.h"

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
    [PF_OWN_GROUP_SIZE] = PF_GROUP_SIZE,
    [PF_OWN_CORRELATION] = PF_CORRELATION,
    [PF_OWN_REGION] = PF_REGION,
    [PF_OWN_SHAPES] = PF_SHAPES,
    [PF_OWN_FORWARD] = PF_FORWARD,
    [PF_OWN_BACKWARD] = PF_BACKWARD,
    [PF_OWN_WAITER] = PF_WAITER,
    [PF_OWN_AWAITED_STREAM] = PF_AWAITED_STREAM,
    [PF_OWN_AWAITED_EVENT] = PF_AWAITED_EVENT,
    [PF_OWN_ID_SCOPE] = PF_ID_SCOPE,
    [PF_OWN_BINDS_NEXT] = PF_BINDS_NEXT,
    [PF_OWN_BIND_ID] = PF_BIND_ID,
    [PF_OWN_FLOW_IN] = PF_FLOW_IN,
    [PF_OWN_FLOW_OUT] = PF_FLOW_OUT,
    [PF_OWN_FLOW_SCOPE] = PF_FLOW_SCOPE,
    [PF_OWN_INSTANT_SCOPE] = PF_INSTANT_SCOPE,
};

enum { BEFORE_ARGS = (1 << PF_OWN_AFTER_ARGS) - 1 };

/* The args of a key list that are kept. */
struct pf_arg_plan {
    uint64_t document;
    bool is_for_meta;
    size_t count;
    struct planned_arg {
        const struct pf_arg *arg;
        size_t place;
        const struct pf_hashed_arg *hashed;
    } args[];
};

PF_NOINLINE void make_plan(const struct pf_args *args, const struct pf_event *event,
                           bool is_for_meta)
{
    struct pf_key_list *keys = event->key_list;
    if (!keys->plan)
        keys->plan = pf_arena_take(keys->arena,
                                   sizeof *keys->plan + keys->arg_count * sizeof *keys->plan->args);
    struct pf_arg_plan *plan = keys->plan;
    *plan = (struct pf_arg_plan){args->document, is_for_meta, 0};
    for (const struct pf_arg *arg = keys->args; arg < keys->args + keys->arg_count; arg++) {
        const struct pf_hashed_arg *hashed = pf_hashed_arg(arg->key);
        if (hashed && pf_event_arg(event, hashed->resolved_key) != &pf_null_token)
            hashed = NULL;
        if (is_for_meta || pf_import_keeps_arg(args->options, arg->key) ||
            (hashed && pf_import_keeps_arg(args->options, pf_slice_of(hashed->resolved_key))))
            plan->args[plan->count++] = (struct planned_arg){arg, arg->place, hashed};
    }
}

static void name_own_fields(struct pf_buffer *entry, uint32_t fields)
{
    for (; fields; fields &= fields - 1)
        pf_append_sized(entry, pf_slice_of(own_names[__builtin_ctz(fields)]));
}

/* `resolved` has a bit for each hashed arg in turn, set if it became a name. */
PF_NOINLINE uint32_t add_schema(const struct pf_arg_plan *plan, uint32_t own_fields,
                                unsigned resolved, struct pf_builder *builder)
{
    struct pf_buffer *entry = &builder->entry;
    size_t count = plan->count + (size_t)__builtin_popcount(own_fields);
    pf_limit_fields(count);
    entry->size = 0;
    pf_append_varint(entry, count);
    name_own_fields(entry, own_fields & BEFORE_ARGS);
    for (const struct planned_arg *arg = plan->args; arg < plan->args + plan->count; arg++) {
        struct pf_slice key =
            arg->hashed && resolved & 1 ? pf_slice_of(arg->hashed->resolved_key) : arg->arg->key;
        resolved >>= arg->hashed != NULL;
        pf_append_varint(entry, strlen(PF_ARGS) + key.size);
        pf_append_string(entry, PF_ARGS);
        pf_append(entry, key);
    }
    name_own_fields(entry, own_fields & ~(uint32_t)BEFORE_ARGS);
    return pf_dict_intern(&builder->dicts[PF_COLUMN_SCHEMA], pf_buffer_slice(entry));
}

PF_INLINE char *put_token(char *to, const struct pf_token *token, struct pf_dict *texts)
{
    struct pf_value number;
    if (token->whole == token->size && token->size - 1 < PF_MOST_DIGITS - 1)
        return pf_put_value(to, PF_INTEGER, pf_zigzag(pf_digits(token->bytes, token->whole)));
    if (token->type == PF_TOKEN_NUMBER && pf_parse_number(pf_token_slice(token), &number))
        return pf_put_number(to, &number);
    return pf_put_value(to, token->type == PF_TOKEN_JSON ? PF_JSON : PF_TEXT,
                        pf_dict_intern(texts, pf_token_slice(token)));
}

static char *put_own_fields(char *to, const struct pf_own_fields *own, uint32_t fields,
                            struct pf_dict *texts)
{
    for (; fields; fields &= fields - 1) {
        size_t field = (unsigned)__builtin_ctz(fields);
        to = own->values[field].type == PF_TEXT ? put_token(to, &own->tokens[field], texts)
                                                : pf_put_number(to, &own->values[field]);
    }
    return to;
}

void pf_write_fields(struct pf_args *args, const struct pf_event *event,
                     const struct pf_own_fields *own, bool is_meta, struct pf_builder *builder)
{
    const struct pf_arg_plan *plan = event->key_list->plan;
    if (PF_UNLIKELY(!plan || plan->is_for_meta != is_meta || plan->document != args->document))
        make_plan(args, event, is_meta);
    plan = event->key_list->plan;
    if (!plan->count && !own->present)
        return;

    struct pf_dict *texts = &builder->dicts[PF_COLUMN_TEXT];
    char *to = pf_buffer_room(&builder->values, (PF_OWN_FIELDS + plan->count) * PF_VARINT_MAX);
    unsigned resolved = 0, hashed = 0;
    if (own->present & BEFORE_ARGS)
        to = put_own_fields(to, own, own->present & BEFORE_ARGS, texts);
    for (const struct planned_arg *arg = plan->args, *end = arg + plan->count; arg < end; arg++) {
        const struct pf_token *token = &event->tokens[arg->place];
        uint32_t name = 0;
        if (arg->hashed) {
            name = pf_resolve_hash(args->hash_uses, args->earlier_hashes, texts, arg->hashed->table,
                                   token);
            resolved |= (unsigned)(name != 0) << hashed++;
        }
        to = name ? pf_put_value(to, PF_TEXT, name) : put_token(to, token, texts);
    }
    if (own->present & ~(uint32_t)BEFORE_ARGS)
        to = put_own_fields(to, own, own->present & ~(uint32_t)BEFORE_ARGS, texts);

    uint32_t schema;
    uint64_t variant = (uint64_t)own->present << 8 | resolved << 1 | is_meta;
    if (PF_UNLIKELY(!pf_memo_get(&args->schemas, (uintptr_t)plan, variant, &schema)))
        schema = pf_memo_set(&args->schemas, (uintptr_t)plan, variant,
                             add_schema(plan, own->present, resolved, builder));
    pf_builder_column(builder, PF_COLUMN_SCHEMA)[builder->count] = schema;
    pf_builder_column(builder, PF_COLUMN_VALUES)[builder->count] = (int64_t)builder->values.size;
    builder->values.size = (size_t)(to - builder->values.bytes);
}
