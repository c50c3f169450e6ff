/* Recursive descent, with awk's precedence. Each function reads what binds at least as tightly as
 * the operator that it is named after. */
#include "expr/parser.h"

#include "expr/arithmetic.h"
#include "expr/lexer.h"

struct parser {
    struct pf_lexer lexer;
    struct pf_ast *ast;
    size_t nesting;
};

static struct pf_ast_node *ternary(struct parser *parser);
static struct pf_ast_node *sign(struct parser *parser);

static bool is_at(const struct parser *parser, const char *text)
{
    return pf_slice_is(parser->lexer.text, text);
}

static struct pf_ast_node *leaf(struct parser *parser, enum pf_ast_kind kind)
{
    struct pf_ast_node *node = PF_PUSH(parser->ast->nodes) = PF_NEW(struct pf_ast_node);
    node->kind = kind;
    node->start = parser->lexer.text.bytes;
    return node;
}

static void attach(struct parser *parser, struct pf_ast_node *node, struct pf_ast_node *operand)
{
    node->operands[node->count++] = operand;
    node->height = PF_MAX(node->height, operand->height + 1);
    if (node->height > PF_HEIGHT_LIMIT)
        pf_syntax_error(&parser->lexer, node->start, "more operators in a row than the limit of %d",
                        PF_HEIGHT_LIMIT);
}

/* `right` may be NULL. */
static struct pf_ast_node *branch(struct parser *parser, enum pf_ast_kind kind,
                                  struct pf_ast_node *left, struct pf_ast_node *right)
{
    struct pf_ast_node *node = leaf(parser, kind);
    attach(parser, node, left);
    if (right)
        attach(parser, node, right);
    node->start = right ? right->start : left->start;
    return node;
}

static struct pf_ast_node *constant(struct parser *parser, struct pf_value value)
{
    struct pf_ast_node *node = leaf(parser, PF_AST_CONSTANT);
    node->constant = value;
    return node;
}

static bool is_string(const struct pf_ast_node *node)
{
    return node->kind == PF_AST_CONSTANT && node->constant.type == PF_TEXT;
}

static struct pf_ast_node *field(struct parser *parser, const char *prefix, struct pf_slice name)
{
    struct pf_ast_node *node = leaf(parser, PF_AST_FIELD);
    node->field = PF_PUSH(parser->ast->fields) = PF_NEW(struct pf_field);
    struct pf_buffer whole = {0};
    pf_append_format(&whole, "%s%.*s", prefix, (int)name.size, name.bytes);
    pf_field_init(node->field, pf_buffer_slice(&whole));
    free(whole.bytes);
    return node;
}

/* A number, a string, or a /regular expression/, which becomes a string. */
static struct pf_ast_node *literal(struct parser *parser)
{
    if (is_at(parser, "/"))
        pf_lexer_read_regex(&parser->lexer);
    struct pf_ast_node *node = constant(parser, parser->lexer.constant);
    pf_lexer_next(&parser->lexer);
    return node;
}

static bool is_at_string(const struct parser *parser)
{
    return parser->lexer.kind == PF_LEX_CONSTANT && parser->lexer.constant.type == PF_TEXT;
}

static struct pf_ast_node *quoted_field(struct parser *parser, const char *prefix)
{
    if (!is_at_string(parser))
        pf_unexpected_token(&parser->lexer, "a name in quotes");
    return field(parser, prefix, pf_text_slice(literal(parser)->constant.text));
}

static struct pf_ast_node *regex(struct parser *parser)
{
    if (!is_at(parser, "/") && !is_at_string(parser))
        pf_unexpected_token(&parser->lexer, "a /regular expression/");
    return literal(parser);
}

static struct pf_ast_node *finish_call(struct parser *parser, struct pf_ast_node *call,
                                       struct pf_slice function)
{
    size_t varying = 0;
    call->function = pf_function_named(function);
    for (size_t i = 0; i < call->count; i++) {
        char parameter = call->function->parameters[i];
        struct pf_ast_node *operand = call->operands[i];
        const char *problem =
            parameter == 'p' ? pf_regex_compile(&call->regex, operand->constant.text->bytes) : NULL;
        if (problem)
            pf_syntax_error(&parser->lexer, operand->start, "bad regular expression: %s", problem);
        if (operand->kind != PF_AST_CONSTANT)
            call->cache_key = varying++ == 0 && parameter == 't' ? operand : NULL;
    }
    return call;
}

static struct pf_ast_node *apply(struct parser *parser, const char *function,
                                 struct pf_ast_node *left, struct pf_ast_node *right)
{
    return finish_call(parser, branch(parser, PF_AST_CALL, left, right), pf_slice_of(function));
}

/* Reads what follows the opening parenthesis. */
static struct pf_ast_node *call(struct parser *parser, struct pf_slice name)
{
    struct pf_ast_node *node;
    if (pf_slice_is(name, "has")) {
        node = branch(parser, PF_AST_HAS, ternary(parser), NULL);
    } else if (pf_function_named(name)) {
        node = leaf(parser, PF_AST_CALL);
        for (const char *wanted = pf_function_named(name)->parameters; *wanted; wanted++) {
            if (*wanted == 'N' && is_at(parser, ")"))
                break;
            if (node->count)
                pf_lexer_expect(&parser->lexer, ",");
            attach(parser, node, *wanted == 'p' ? regex(parser) : ternary(parser));
        }
        finish_call(parser, node, name);
    } else {
        pf_syntax_error(&parser->lexer, name.bytes, "there is no function '%.*s'", PF_SHOW(name));
    }
    pf_lexer_expect(&parser->lexer, ")");
    return node;
}

static struct pf_ast_node *named(struct parser *parser)
{
    struct pf_slice name = parser->lexer.text;
    pf_lexer_next(&parser->lexer);
    bool is_call = name.bytes[name.size] == '(' || pf_function_named(name);
    if (is_call && pf_lexer_take(&parser->lexer, "("))
        return call(parser, name);
    if (!pf_slice_is(name, "args"))
        return field(parser, "", name);
    pf_lexer_expect(&parser->lexer, "[");
    struct pf_ast_node *node = quoted_field(parser, PF_ARGS);
    pf_lexer_expect(&parser->lexer, "]");
    return node;
}

static struct pf_ast_node *operand(struct parser *parser)
{
    struct pf_lexer *lexer = &parser->lexer;
    const char *start = lexer->text.bytes;
    struct pf_ast_node *node;
    if (lexer->kind == PF_LEX_CONSTANT) {
        node = literal(parser);
    } else if (lexer->kind == PF_LEX_WORD) {
        node = named(parser);
    } else if (is_at(parser, "/")) {
        node = apply(parser, "~", field(parser, "name", pf_slice_of("")), regex(parser));
    } else if (pf_lexer_take(lexer, "$")) {
        node = quoted_field(parser, "");
    } else if (pf_lexer_take(lexer, "(")) {
        node = ternary(parser);
        pf_lexer_expect(lexer, ")");
    } else {
        pf_unexpected_token(lexer, "a value");
    }
    node->start = start;
    return node;
}

static struct pf_ast_node *calculation(struct parser *parser, char symbol, struct pf_ast_node *left,
                                       struct pf_ast_node *right)
{
    struct pf_ast_node *node = branch(parser, PF_AST_ARITHMETIC, left, right);
    node->symbol = symbol;
    return node;
}

static struct pf_ast_node *power(struct parser *parser)
{
    struct pf_ast_node *base = operand(parser);
    return pf_lexer_take(&parser->lexer, "^") ? calculation(parser, '^', base, sign(parser)) : base;
}

/* Returns a node that is to be tested. Values side by side are joined into a text, which is always
 * true, so in a condition they mean that the user forgot an operator. */
static struct pf_ast_node *condition(struct parser *parser, struct pf_ast_node *node)
{
    if (node->kind == PF_AST_CALL && !*node->function->name)
        pf_syntax_error(&parser->lexer, node->operands[1]->start, "an operator is missing");
    return node;
}

/* Bounds the recursion. A parenthesis passes here twice, by sign() and by ternary(). */
static void descend(struct parser *parser)
{
    if (parser->nesting++ > 2 * PF_NESTING_LIMIT + 1)
        pf_syntax_error(&parser->lexer, parser->lexer.text.bytes,
                        "it nests deeper than the limit of %d", PF_NESTING_LIMIT);
}

static struct pf_ast_node *sign(struct parser *parser)
{
    struct pf_ast_node *node;
    char symbol = *parser->lexer.text.bytes;
    descend(parser);
    if (pf_lexer_take(&parser->lexer, "!"))
        node = branch(parser, PF_AST_NOT, condition(parser, sign(parser)), NULL);
    else if (pf_lexer_take(&parser->lexer, "-") || pf_lexer_take(&parser->lexer, "+"))
        node = calculation(parser, symbol, constant(parser, pf_integer(0)), sign(parser));
    else
        node = power(parser);
    parser->nesting--;
    return node;
}

static struct pf_ast_node *arithmetic(struct parser *parser, const char *symbols,
                                      struct pf_ast_node *read(struct parser *))
{
    struct pf_ast_node *node = read(parser);
    while (parser->lexer.kind == PF_LEX_SYMBOL && strchr(symbols, *parser->lexer.text.bytes)) {
        char symbol = *parser->lexer.text.bytes;
        pf_lexer_next(&parser->lexer);
        node = calculation(parser, symbol, node, read(parser));
    }
    return node;
}

static struct pf_ast_node *product(struct parser *parser)
{
    return arithmetic(parser, "*/%", sign);
}

static struct pf_ast_node *concatenation(struct parser *parser)
{
    struct pf_ast_node *node = arithmetic(parser, "+-", product);
    while (parser->lexer.kind >= PF_LEX_WORD || is_at(parser, "(") || is_at(parser, "$"))
        node = apply(parser, "", node, arithmetic(parser, "+-", product));
    return node;
}

static void refuse_quoted_time(struct parser *parser, const struct pf_ast_node *a,
                               const struct pf_ast_node *b)
{
    if (a->kind == PF_AST_FIELD && pf_builtin_is_time(a->field->builtin) && is_string(b))
        pf_syntax_error(&parser->lexer, b->start, "%s is a time; leave the quotes out, as in 5ms",
                        a->field->name);
}

static struct pf_ast_node *comparison(struct parser *parser)
{
    static const struct {
        const char *symbol;
        unsigned outcomes;
    } comparisons[] = {
        {"<", PF_LESS},    {"<=", PF_LESS | PF_EQUAL},    {"==", PF_EQUAL},
        {">", PF_GREATER}, {">=", PF_GREATER | PF_EQUAL}, {"!=", PF_LESS | PF_GREATER | PF_UNLIKE},
    };
    struct pf_ast_node *left = concatenation(parser);
    for (size_t i = 0; i < PF_COUNT(comparisons); i++) {
        if (!pf_lexer_take(&parser->lexer, comparisons[i].symbol))
            continue;
        struct pf_ast_node *right = concatenation(parser),
                           *node = branch(parser, PF_AST_COMPARISON, left, right);
        refuse_quoted_time(parser, left, right);
        refuse_quoted_time(parser, right, left);
        node->outcomes = comparisons[i].outcomes;
        node->has_string = is_string(left) || is_string(right);
        return node;
    }
    return left;
}

static struct pf_ast_node *match(struct parser *parser)
{
    struct pf_ast_node *node = comparison(parser);
    const char *symbol = is_at(parser, "~") ? "~" : "!~";
    if (pf_lexer_take(&parser->lexer, symbol))
        return apply(parser, symbol, node, regex(parser));
    if (!is_string(node) || !pf_lexer_take(&parser->lexer, "in"))
        return node;
    pf_lexer_expect(&parser->lexer, "args");
    return branch(parser, PF_AST_HAS, field(parser, PF_ARGS, pf_text_slice(node->constant.text)),
                  NULL);
}

static struct pf_ast_node *logic(struct parser *parser, enum pf_ast_kind kind,
                                 struct pf_ast_node *read(struct parser *))
{
    struct pf_ast_node *node = read(parser);
    while (pf_lexer_take(&parser->lexer, kind == PF_AST_AND ? "&&" : "||")) {
        condition(parser, node);
        node = branch(parser, kind, node, condition(parser, read(parser)));
    }
    return node;
}

static struct pf_ast_node *conjunction(struct parser *parser)
{
    return logic(parser, PF_AST_AND, match);
}

static bool gives_time(const struct pf_ast_node *node)
{
    struct pf_ast_node *const *operands = node->operands;
    switch (node->kind) {
    case PF_AST_CONSTANT:
        return node->constant.type == PF_TIME;
    case PF_AST_FIELD:
        return pf_builtin_is_time(node->field->builtin);
    case PF_AST_TERNARY:
        return gives_time(operands[1]) || gives_time(operands[2]);
    case PF_AST_ARITHMETIC:
        if (node->symbol == '*')
            return gives_time(operands[0]) != gives_time(operands[1]);
        return strchr("+-%", node->symbol) && (gives_time(operands[0]) || gives_time(operands[1]));
    default:
        return false;
    }
}

/* In `open ? 0 : dur`, the 0 becomes a time, so that the result has one type. */
static void match_arms(struct pf_ast_node *ternary)
{
    for (size_t i = 1; i <= 2; i++) {
        struct pf_ast_node *arm = ternary->operands[i];
        if (arm->kind == PF_AST_CONSTANT && pf_is_number(arm->constant) && gives_time(ternary))
            arm->constant = pf_calculate('+', arm->constant, pf_time(0));
    }
}

static struct pf_ast_node *ternary(struct parser *parser)
{
    descend(parser);
    struct pf_ast_node *node = logic(parser, PF_AST_OR, conjunction);
    if (pf_lexer_take(&parser->lexer, "?")) {
        node = branch(parser, PF_AST_TERNARY, condition(parser, node), NULL);
        attach(parser, node, ternary(parser));
        pf_lexer_expect(&parser->lexer, ":");
        attach(parser, node, ternary(parser));
        match_arms(node);
    }
    parser->nesting--;
    return node;
}

void pf_ast_parse(struct pf_ast *ast, const char *source, size_t start, bool is_condition)
{
    ast->constants = pf_pool_new();
    struct parser parser = {
        .lexer = {.source = source, .pool = ast->constants, .text = {source, start}}, .ast = ast};
    pf_lexer_next(&parser.lexer);
    ast->root = ternary(&parser);
    if (parser.lexer.kind != PF_LEX_END)
        pf_unexpected_token(&parser.lexer, "&&, || or the end");
    if (is_condition)
        condition(&parser, ast->root);
}

void pf_ast_release(struct pf_ast *ast)
{
    for (size_t i = 0; i < ast->fields.count; i++) {
        pf_field_release(ast->fields.items[i]);
        free(ast->fields.items[i]);
    }
    for (size_t i = 0; i < ast->nodes.count; i++) {
        pf_regex_free(ast->nodes.items[i]->regex);
        free(ast->nodes.items[i]->cache.items);
        free(ast->nodes.items[i]);
    }
    free(ast->fields.items);
    free(ast->nodes.items);
    pf_pool_free(ast->constants);
}
