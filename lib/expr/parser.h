/* Parses an expression into an abstract syntax tree. */
#pragma once

#include "expr/function.h"
#include "record/field.h"

/* Stated in docs/limits.md. A tree's height grows with a+b+c too, which nests nothing. */
enum { PF_NESTING_LIMIT = 200, PF_HEIGHT_LIMIT = 4000 };

enum pf_ast_kind {
    PF_AST_CONSTANT,
    PF_AST_FIELD,
    PF_AST_CALL,
    PF_AST_ARITHMETIC,
    PF_AST_TERNARY,
    /* These give 0 or 1. */
    PF_AST_COMPARISON,
    PF_AST_HAS,
    PF_AST_NOT,
    PF_AST_AND,
    PF_AST_OR,
};

/* The outcomes of a comparison, as bits. PF_UNLIKE is for a number and a word. */
enum { PF_LESS = 1, PF_EQUAL = 2, PF_GREATER = 4, PF_UNLIKE = 8 };

struct pf_cached_call {
    bool is_known;
    struct pf_value value;
};

struct pf_ast_node {
    enum pf_ast_kind kind;
    struct pf_ast_node *operands[PF_ARGUMENT_LIMIT];
    size_t count, height;
    const char *start; /* in the source */
    union {
        struct pf_value constant;
        struct pf_field *field;
        const struct pf_function *function;
        char symbol; /* for pf_calculate() */
        struct {
            unsigned outcomes; /* that make it true */
            bool has_string;   /* a side is a "string", so texts never compare as numbers */
        };
    };
    struct pf_regex *regex;
    struct pf_value result; /* of the latest call */

    /* If just one argument of a call varies, and is a text, the results are cached by that text. */
    struct pf_ast_node *cache_key;
    PF_LIST(struct pf_cached_call) cache;
};

/* Zeroed is empty. */
struct pf_ast {
    struct pf_ast_node *root;
    PF_LIST(struct pf_ast_node *) nodes;
    PF_LIST(struct pf_field *) fields; /* that the nodes read */
    struct pf_pool *constants;
};

/* Parses `source` from `start` on. An error is a misuse that gives its column. */
void pf_ast_parse(struct pf_ast *ast, const char *source, size_t start, bool is_condition);
void pf_ast_release(struct pf_ast *ast);
