/* Recursive descent, with awk's precedence. Each function reads what binds at least as tightly as
 * the operator that it is named after. */
#include "expr/parser.h"

#include "expr/arithmetic.h"
#include "expr/lexer.h"

struct parser {
    struct pf_tokens tokens;
    struct pf_syntax *syntax;
    size_t nesting;
};

static struct pf_node *choice(struct parser *parser);
static struct pf_node *sign(struct parser *parser);

static bool is_at(const struct parser *parser, const char *text)
{
    return pf_slice_is(parser->tokens.text, text);
}

static struct pf_node *leaf(struct parser *parser, enum pf_operation operation)
{
    struct pf_node *node = PF_PUSH(parser->syntax->nodes) = PF_NEW(struct pf_node);
    node->operation = operation;
    node->start = parser->tokens.text.bytes;
    return node;
}

static void attach(struct parser *parser, struct pf_node *node, struct pf_node *operand)
{
    node->operands[node->count++] = operand;
    node->height = PF_MAX(node->height, operand->height + 1);
    if (node->height > PF_HEIGHT_LIMIT)
        pf_syntax_error(&parser->tokens, node->start,
                        "more operators in a row than the limit of %d", PF_HEIGHT_LIMIT);
}

/* `right` may be NULL. */
static struct pf_node *branch(struct parser *parser, enum pf_operation operation,
                              struct pf_node *left, struct pf_node *right)
{
    struct pf_node *node = leaf(parser, operation);
    attach(parser, node, left);
    if (right)
        attach(parser, node, right);
    node->start = right ? right->start : left->start;
    return node;
}

static struct pf_node *constant(struct parser *parser, struct pf_value value)
{
    struct pf_node *node = leaf(parser, PF_CONSTANT);
    node->constant = value;
    return node;
}

static bool is_string(const struct pf_node *node)
{
    return node->operation == PF_CONSTANT && node->constant.type == PF_TEXT;
}

static struct pf_node *field(struct parser *parser, const char *prefix, struct pf_slice name)
{
    struct pf_buffer whole = {0};
    pf_append_string(&whole, prefix);
    pf_append(&whole, name);
    struct pf_node *node = leaf(parser, PF_FIELD);
    node->field = PF_NEW(struct pf_field);
    pf_field_init(node->field, pf_buffer_slice(&whole));
    free(whole.bytes);
    return node;
}

/* Reads the token in hand. A slash opens a regular expression, which is then a string. */
static struct pf_node *literal(struct parser *parser)
{
    if (is_at(parser, "/"))
        pf_widen_to_regex(&parser->tokens);
    struct pf_node *node = constant(parser, parser->tokens.constant);
    pf_next_token(&parser->tokens);
    return node;
}

static bool is_at_string(const struct parser *parser)
{
    return parser->tokens.kind == PF_TOKEN_CONSTANT && parser->tokens.constant.type == PF_TEXT;
}

static struct pf_node *quoted_field(struct parser *parser, const char *prefix)
{
    if (!is_at_string(parser))
        pf_unexpected_token(&parser->tokens, "a name in quotes");
    return field(parser, prefix, pf_text_slice(literal(parser)->constant.text));
}

static struct pf_node *pattern(struct parser *parser)
{
    if (!is_at(parser, "/") && !is_at_string(parser))
        pf_unexpected_token(&parser->tokens, "a /regular expression/");
    return literal(parser);
}

static void compile(struct parser *parser, struct pf_node *call, const struct pf_node *source)
{
    const char *problem = pf_pattern_compile(&call->pattern, source->constant.text->bytes);
    if (problem)
        pf_syntax_error(&parser->tokens, source->start, "bad regular expression: %s", problem);
}

static struct pf_node *finish_call(struct parser *parser, struct pf_node *call,
                                   struct pf_slice function)
{
    size_t varying = 0;
    call->function = pf_function_named(function);
    for (size_t i = 0; i < call->count; i++) {
        char parameter = call->function->parameters[i];
        if (parameter == 'p')
            compile(parser, call, call->operands[i]);
        if (call->operands[i]->operation != PF_CONSTANT)
            call->subject = varying++ == 0 && parameter == 't' ? call->operands[i] : NULL;
    }
    return call;
}

static struct pf_node *apply(struct parser *parser, const char *function, struct pf_node *left,
                             struct pf_node *right)
{
    return finish_call(parser, branch(parser, PF_CALL, left, right), pf_slice_of(function));
}

/* The token in hand is the first of the arguments. */
static struct pf_node *call(struct parser *parser, struct pf_slice name)
{
    struct pf_node *node;
    if (pf_slice_is(name, "has")) {
        node = branch(parser, PF_HAS, choice(parser), NULL);
    } else if (pf_function_named(name)) {
        node = leaf(parser, PF_CALL);
        for (const char *wanted = pf_function_named(name)->parameters; *wanted; wanted++) {
            if (*wanted == 'N' && is_at(parser, ")"))
                break;
            if (node->count)
                pf_expect_token(&parser->tokens, ",");
            attach(parser, node, *wanted == 'p' ? pattern(parser) : choice(parser));
        }
        finish_call(parser, node, name);
    } else {
        pf_syntax_error(&parser->tokens, name.bytes, "there is no function '%.*s'", PF_SHOW(name));
    }
    pf_expect_token(&parser->tokens, ")");
    return node;
}

static struct pf_node *named(struct parser *parser)
{
    struct pf_slice name = parser->tokens.text;
    pf_next_token(&parser->tokens);
    bool is_call = name.bytes[name.size] == '(' || pf_function_named(name);
    if (is_call && pf_take_token(&parser->tokens, "("))
        return call(parser, name);
    if (!pf_slice_is(name, "args"))
        return field(parser, "", name);
    pf_expect_token(&parser->tokens, "[");
    struct pf_node *node = quoted_field(parser, PF_ARGS);
    pf_expect_token(&parser->tokens, "]");
    return node;
}

static struct pf_node *operand(struct parser *parser)
{
    struct pf_tokens *tokens = &parser->tokens;
    const char *start = tokens->text.bytes;
    struct pf_node *node;
    if (tokens->kind == PF_TOKEN_CONSTANT) {
        node = literal(parser);
    } else if (tokens->kind == PF_TOKEN_WORD) {
        node = named(parser);
    } else if (is_at(parser, "/")) {
        node = apply(parser, "~", field(parser, "name", pf_slice_of("")), pattern(parser));
    } else if (pf_take_token(tokens, "$")) {
        node = quoted_field(parser, "");
    } else if (pf_take_token(tokens, "(")) {
        node = choice(parser);
        pf_expect_token(tokens, ")");
    } else {
        pf_unexpected_token(tokens, "a value");
    }
    node->start = start;
    return node;
}

static struct pf_node *calculation(struct parser *parser, char symbol, struct pf_node *left,
                                   struct pf_node *right)
{
    struct pf_node *node = branch(parser, PF_CALCULATE, left, right);
    node->symbol = symbol;
    return node;
}

static struct pf_node *power(struct parser *parser)
{
    struct pf_node *base = operand(parser);
    return pf_take_token(&parser->tokens, "^") ? calculation(parser, '^', base, sign(parser))
                                               : base;
}

/* Two values side by side are joined, which is always true: the user forgot something. */
static struct pf_node *condition(struct parser *parser, struct pf_node *node)
{
    if (node->operation == PF_CALL && !*node->function->name)
        pf_syntax_error(&parser->tokens, node->operands[1]->start, "an operator is missing");
    return node;
}

static struct pf_node *deeper(struct parser *parser, struct pf_node *read(struct parser *))
{
    if (parser->nesting++ > 2 * PF_NESTING_LIMIT + 1) /* a parenthesis passes here twice */
        pf_syntax_error(&parser->tokens, parser->tokens.text.bytes,
                        "it nests deeper than the limit of %d", PF_NESTING_LIMIT);
    struct pf_node *node = read(parser);
    parser->nesting--;
    return node;
}

static struct pf_node *bare_sign(struct parser *parser)
{
    char symbol = *parser->tokens.text.bytes;
    if (pf_take_token(&parser->tokens, "!"))
        return branch(parser, PF_NOT, condition(parser, sign(parser)), NULL);
    if (pf_take_token(&parser->tokens, "-") || pf_take_token(&parser->tokens, "+"))
        return calculation(parser, symbol, constant(parser, pf_integer(0)), sign(parser));
    return power(parser);
}

static struct pf_node *sign(struct parser *parser)
{
    return deeper(parser, bare_sign);
}

static struct pf_node *series(struct parser *parser, const char *symbols,
                              struct pf_node *read(struct parser *))
{
    struct pf_node *node = read(parser);
    while (parser->tokens.kind == PF_TOKEN_SYMBOL && strchr(symbols, *parser->tokens.text.bytes)) {
        char symbol = *parser->tokens.text.bytes;
        pf_next_token(&parser->tokens);
        node = calculation(parser, symbol, node, read(parser));
    }
    return node;
}

static struct pf_node *product(struct parser *parser)
{
    return series(parser, "*/%", sign);
}

static struct pf_node *joining(struct parser *parser)
{
    struct pf_node *node = series(parser, "+-", product);
    while (parser->tokens.kind >= PF_TOKEN_WORD || is_at(parser, "(") || is_at(parser, "$"))
        node = apply(parser, "", node, series(parser, "+-", product));
    return node;
}

static void refuse_quoted_time(struct parser *parser, const struct pf_node *a,
                               const struct pf_node *b)
{
    if (a->operation == PF_FIELD && pf_builtin_is_time(a->field->builtin) && is_string(b))
        pf_syntax_error(&parser->tokens, b->start, "%s is a time; leave the quotes out, as in 5ms",
                        a->field->name);
}

static struct pf_node *comparison(struct parser *parser)
{
    static const struct {
        const char *symbol;
        unsigned outcomes;
    } comparisons[] = {
        {"<", PF_LESS},    {"<=", PF_LESS | PF_EQUAL},    {"==", PF_EQUAL},
        {">", PF_GREATER}, {">=", PF_GREATER | PF_EQUAL}, {"!=", PF_LESS | PF_GREATER | PF_UNLIKE},
    };
    struct pf_node *left = joining(parser);
    for (size_t i = 0; i < PF_COUNT(comparisons); i++) {
        if (!pf_take_token(&parser->tokens, comparisons[i].symbol))
            continue;
        struct pf_node *right = joining(parser), *node = branch(parser, PF_COMPARISON, left, right);
        refuse_quoted_time(parser, left, right);
        refuse_quoted_time(parser, right, left);
        node->outcomes = comparisons[i].outcomes;
        node->has_string = is_string(left) || is_string(right);
        return node;
    }
    return left;
}

static struct pf_node *match(struct parser *parser)
{
    struct pf_node *node = comparison(parser);
    const char *symbol = is_at(parser, "~") ? "~" : "!~";
    if (pf_take_token(&parser->tokens, symbol))
        return apply(parser, symbol, node, pattern(parser));
    if (!is_string(node) || !pf_take_token(&parser->tokens, "in"))
        return node;
    pf_expect_token(&parser->tokens, "args");
    return branch(parser, PF_HAS, field(parser, PF_ARGS, pf_text_slice(node->constant.text)), NULL);
}

static struct pf_node *logic(struct parser *parser, enum pf_operation operation,
                             struct pf_node *read(struct parser *))
{
    struct pf_node *node = read(parser);
    while (pf_take_token(&parser->tokens, operation == PF_AND ? "&&" : "||")) {
        condition(parser, node);
        node = branch(parser, operation, node, condition(parser, read(parser)));
    }
    return node;
}

static struct pf_node *conjunction(struct parser *parser)
{
    return logic(parser, PF_AND, match);
}

static bool gives_time(const struct pf_node *node)
{
    struct pf_node *const *operands = node->operands;
    switch (node->operation) {
    case PF_CONSTANT:
        return node->constant.type == PF_TIME;
    case PF_FIELD:
        return pf_builtin_is_time(node->field->builtin);
    case PF_CHOOSE:
        return gives_time(operands[1]) || gives_time(operands[2]);
    case PF_CALCULATE:
        if (node->symbol == '*')
            return gives_time(operands[0]) != gives_time(operands[1]);
        return strchr("+-%", node->symbol) && (gives_time(operands[0]) || gives_time(operands[1]));
    default:
        return false;
    }
}

/* The 0 of `open ? 0 : dur` is a number beside a time, so it becomes one. */
static void match_arms(struct pf_node *choice)
{
    for (size_t i = 1; i <= 2; i++) {
        struct pf_node *arm = choice->operands[i];
        if (arm->operation == PF_CONSTANT && pf_is_number(arm->constant) && gives_time(choice))
            arm->constant = pf_calculate('+', arm->constant, pf_time(0));
    }
}

static struct pf_node *bare_choice(struct parser *parser)
{
    struct pf_node *node = logic(parser, PF_OR, conjunction);
    if (!pf_take_token(&parser->tokens, "?"))
        return node;
    node = branch(parser, PF_CHOOSE, condition(parser, node), NULL);
    attach(parser, node, choice(parser));
    pf_expect_token(&parser->tokens, ":");
    attach(parser, node, choice(parser));
    match_arms(node);
    return node;
}

static struct pf_node *choice(struct parser *parser)
{
    return deeper(parser, bare_choice);
}

void pf_syntax_parse(struct pf_syntax *syntax, const char *source, size_t start, bool is_condition)
{
    syntax->constants = pf_pool_new();
    struct parser parser = {
        .tokens = {.source = source, .pool = syntax->constants, .text = {source, start}},
        .syntax = syntax};
    pf_next_token(&parser.tokens);
    syntax->root = choice(&parser);
    if (parser.tokens.kind != PF_TOKEN_END)
        pf_unexpected_token(&parser.tokens, "&&, || or the end");
    if (is_condition)
        condition(&parser, syntax->root);
}

void pf_syntax_release(struct pf_syntax *syntax)
{
    for (size_t i = 0; i < syntax->nodes.count; i++) {
        struct pf_node *node = syntax->nodes.items[i];
        if (node->operation == PF_FIELD) {
            pf_field_release(node->field);
            free(node->field);
        }
        pf_pattern_free(node->pattern);
        free(node->answers.items);
        free(node);
    }
    free(syntax->nodes.items);
    pf_pool_free(syntax->constants);
}
