/* Evaluates the syntax tree for each record. Names repeat, so a regular expression or text function
 * runs once for each distinct text, and its result is cached by the text's number in a pool. */
#include "expr/expression.h"

#include "base/units.h"
#include "expr/arithmetic.h"

#define MEMORY_BUDGET (8 * PF_MEBIBYTE)

static struct pf_value compute(struct pf_expression *expression, struct pf_ast_node *node,
                               const struct pf_record *record);

void pf_expression_init(struct pf_expression *expression, const char *source, size_t start,
                        bool is_condition)
{
    expression->texts = pf_pool_new();
    pf_ast_parse(&expression->ast, source, start, is_condition);
    for (size_t i = 0; i < expression->ast.fields.count; i++)
        PF_PUSH(expression->unseen) = expression->ast.fields.items[i];
}

void pf_expression_release(struct pf_expression *expression)
{
    pf_ast_release(&expression->ast);
    pf_pool_free(expression->texts);
    free(expression->scratch.bytes);
    free(expression->unseen.items);
}

/* To keep a begin event and drop its end would break the nesting. The two surely agree only in
 * their track, and in their name and category if the end states them. */
static void require_same_in_pair(const struct pf_field *field, const struct pf_record *half)
{
    enum pf_builtin builtin = field->builtin;
    bool is_label = builtin == PF_FIELD_NAME || builtin == PF_FIELD_CAT;
    if (builtin <= PF_FIELD_TID &&
        !(is_label && half->kind == PF_END && !pf_builtin_get(builtin, half).text->size))
        return;
    pf_fail("a begin event and its end may differ in %s; put pf-nest in front", field->name);
}

PF_INLINE struct pf_value value_of(struct pf_expression *expression, struct pf_ast_node *node,
                                   const struct pf_record *record)
{
    if (node->kind != PF_AST_FIELD)
        return node->kind == PF_AST_CONSTANT ? node->constant : compute(expression, node, record);
    if (PF_UNLIKELY(record->kind == PF_BEGIN || record->kind == PF_END) && expression->keeps_pairs)
        require_same_in_pair(node->field, record);
    return pf_field_search(node->field, record);
}

void pf_require_path_as_text(struct pf_value value)
{
    if (value.type == PF_PATH && value.path->depth >= PF_PATH_AS_TEXT_LIMIT)
        pf_fail("a path is used as text, and has more calls than the limit of %d; use name or "
                "parent, or first select with 'depth < %d'",
                PF_PATH_AS_TEXT_LIMIT, PF_PATH_AS_TEXT_LIMIT);
}

static const struct pf_text *text_of(struct pf_expression *expression, struct pf_value value)
{
    if (pf_is_text(value))
        return value.text;
    pf_require_path_as_text(value);
    return pf_pool_text(expression->texts, pf_value_slice(value, &expression->scratch));
}

/* `key` is the value of the node's cache key, if it has one. */
static struct pf_value call(struct pf_expression *expression, struct pf_ast_node *node,
                            const struct pf_record *record, const struct pf_value *key)
{
    struct pf_function_call call = {
        node->function, {{0}}, node->regex, expression->texts, &expression->scratch};
    for (size_t i = 0; i < node->count; i++) {
        struct pf_ast_node *operand = node->operands[i];
        struct pf_value value =
            operand == node->cache_key ? *key : value_of(expression, operand, record);
        if (value.type == PF_NONE)
            return value;
        if (strchr("tp", node->function->parameters[i]))
            call.arguments[i] = pf_text(text_of(expression, value));
        else if (!pf_to_number(value, &call.arguments[i]))
            return pf_none();
    }
    expression->scratch.size = 0;
    return node->function->apply(&call);
}

/* Texts and paths are numbered apart, so they take the even and the odd places. */
PF_INLINE size_t cache_slot(struct pf_pool *texts, const struct pf_value *value)
{
    if (value->type == PF_PATH)
        return 2 * pf_pool_number(texts, &pf_adopt_path(texts, value->path)->atom) + 1;
    return 2 * pf_pool_number(texts, &pf_adopt_text(texts, value->text)->atom);
}

/* The result lasts until the node's next call. */
PF_INLINE const struct pf_value *call_cached(struct pf_expression *expression,
                                             struct pf_ast_node *node,
                                             const struct pf_record *record)
{
    struct pf_value key =
        node->cache_key ? value_of(expression, node->cache_key, record) : pf_none();
    if (key.type < PF_TEXT) {
        node->result = call(expression, node, record, &key);
        return &node->result;
    }
    size_t place = cache_slot(expression->texts, &key);
    for (; PF_UNLIKELY(node->cache.count <= place); expression->cached_count++)
        PF_PUSH(node->cache) = (struct pf_cached_call){0};
    struct pf_cached_call *answer = &node->cache.items[place];
    if (PF_UNLIKELY(!answer->is_known))
        *answer = (struct pf_cached_call){true, call(expression, node, record, &key)};
    return &answer->value;
}

static unsigned outcome_of(int order)
{
    return order < 0 ? PF_LESS : order ? PF_GREATER : PF_EQUAL;
}

PF_NOINLINE unsigned compare_mixed(struct pf_expression *expression, const struct pf_ast_node *node,
                                   const struct pf_value *left, const struct pf_value *right)
{
    struct pf_value a = *left, b = *right, a_number, b_number;
    if (!a.type || !b.type)
        return 0;
    bool are_texts = a.type >= PF_TEXT && b.type >= PF_TEXT;
    if (!(are_texts && node->has_string) && pf_to_number(a, &a_number) &&
        pf_to_number(b, &b_number))
        return outcome_of(pf_compare_numbers(a_number, b_number));
    if (!are_texts)
        return PF_UNLIKE;
    const struct pf_text *a_text = text_of(expression, a), *b_text = text_of(expression, b);
    return outcome_of(pf_slice_compare(pf_text_slice(a_text), pf_text_slice(b_text)));
}

PF_INLINE bool compare(struct pf_expression *expression, const struct pf_ast_node *node,
                       const struct pf_record *record)
{
    struct pf_value a = value_of(expression, node->operands[0], record),
                    b = value_of(expression, node->operands[1], record);
    if (a.type == b.type && (a.type == PF_INTEGER || a.type == PF_TIME))
        return node->outcomes >> (1 + PF_COMPARE(a.integer, b.integer)) & 1;
    if (node->has_string && node->outcomes == PF_EQUAL && a.type == PF_TEXT && b.type == PF_TEXT)
        return pf_text_equal(a.text, b.text);
    return node->outcomes & compare_mixed(expression, node, &a, &b);
}

static bool is_true(struct pf_value value)
{
    struct pf_value number;
    if (pf_to_number(value, &number))
        return pf_to_real(number) != 0;
    if (value.type == PF_JSON)
        return !pf_text_is(value.text, "false") && !pf_text_is(value.text, "null");
    return value.type == PF_TEXT ? value.text->size : value.type;
}

static bool test(struct pf_expression *expression, struct pf_ast_node *node,
                 const struct pf_record *record)
{
    struct pf_ast_node *left = node->operands[0], *right = node->operands[1];
    switch (node->kind) {
    case PF_AST_COMPARISON:
        return compare(expression, node, record);
    case PF_AST_AND:
        return test(expression, left, record) && test(expression, right, record);
    case PF_AST_OR:
        return test(expression, left, record) || test(expression, right, record);
    case PF_AST_NOT:
        return !test(expression, left, record);
    case PF_AST_HAS:
        return value_of(expression, left, record).type != PF_NONE;
    case PF_AST_CALL: {
        const struct pf_value *answer = call_cached(expression, node, record);
        return answer->type == PF_INTEGER ? answer->integer != 0 : is_true(*answer);
    }
    default:
        return is_true(value_of(expression, node, record));
    }
}

static struct pf_value compute(struct pf_expression *expression, struct pf_ast_node *node,
                               const struct pf_record *record)
{
    struct pf_ast_node **operands = node->operands;
    switch (node->kind) {
    case PF_AST_CALL:
        return *call_cached(expression, node, record);
    case PF_AST_ARITHMETIC: {
        struct pf_value left = value_of(expression, operands[0], record);
        return pf_calculate(node->symbol, left, value_of(expression, operands[1], record));
    }
    case PF_AST_TERNARY:
        return value_of(expression, operands[test(expression, operands[0], record) ? 1 : 2],
                        record);
    default:
        return pf_integer(test(expression, node, record));
    }
}

/* Looks for the fields that no record has had yet. Evaluation alone would miss a mistyped one
 * behind && or ||. */
static void look_for_unseen(struct pf_expression *expression, const struct pf_record *record)
{
    expression->has_run = true;
    for (size_t i = expression->unseen.count; i-- > 0;) {
        struct pf_field *field = expression->unseen.items[i];
        bool is_builtin = field->builtin != PF_FIELD_OTHER && pf_is_event(record);
        if (!is_builtin)
            pf_field_search(field, record);
        if (is_builtin || field->was_found)
            expression->unseen.items[i] = expression->unseen.items[--expression->unseen.count];
    }
}

static void clear_caches(struct pf_expression *expression)
{
    pf_pool_clear(expression->texts);
    for (size_t i = 0; i < expression->ast.nodes.count; i++)
        expression->ast.nodes.items[i]->cache.count = 0;
    expression->cached_count = 0;
}

PF_INLINE void prepare(struct pf_expression *expression, const struct pf_record *record)
{
    size_t cache_size = expression->cached_count * sizeof(struct pf_cached_call);
    if (PF_UNLIKELY(pf_pool_size(expression->texts) + cache_size > MEMORY_BUDGET))
        clear_caches(expression);
    if (PF_UNLIKELY(expression->unseen.count))
        look_for_unseen(expression, record);
}

struct pf_value pf_evaluate(struct pf_expression *expression, const struct pf_record *record)
{
    prepare(expression, record);
    return value_of(expression, expression->ast.root, record);
}

bool pf_holds(struct pf_expression *expression, const struct pf_record *record)
{
    prepare(expression, record);
    return test(expression, expression->ast.root, record);
}

void pf_require_unless_arg(const struct pf_field *field)
{
    if (!pf_slice_starts(pf_slice_of(field->name), PF_ARGS))
        pf_field_require(field);
    else if (!field->was_found)
        pf_note("no record has the field '%s'", field->name);
}

void pf_expression_require(const struct pf_expression *expression)
{
    for (size_t i = 0; expression->has_run && i < expression->unseen.count; i++)
        pf_require_unless_arg(expression->unseen.items[i]);
}

unsigned pf_expression_relies_on(const struct pf_expression *expression)
{
    unsigned facts = 0;
    for (size_t i = 0; i < expression->ast.fields.count; i++)
        facts |= pf_field_relies_on(expression->ast.fields.items[i]);
    return facts;
}
