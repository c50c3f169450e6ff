/* An expression as a tree, and the parser that makes it. */
#pragma once

#include "expr/function.h"
#include "record/field.h"

/* Stated in docs/limits.md. The height counts operators in a row too. */
enum { PF_NESTING_LIMIT = 200, PF_HEIGHT_LIMIT = 4000 };

enum pf_operation {
    PF_CONSTANT,
    PF_FIELD,
    PF_CALL,
    PF_CALCULATE,
    PF_CHOOSE,
    /* These give 0 or 1. */
    PF_COMPARISON,
    PF_HAS,
    PF_NOT,
    PF_AND,
    PF_OR,
};

/* The outcomes of a comparison, as bits. A number and a word are unlike. */
enum { PF_LESS = 1, PF_EQUAL = 2, PF_GREATER = 4, PF_UNLIKE = 8 };

struct pf_node {
    enum pf_operation operation;
    struct pf_node *operands[PF_MOST_ARGUMENTS];
    size_t count, height;
    const char *start; /* in the source */
    union {
        struct pf_value constant;
        struct pf_field *field;
        const struct pf_function *function;
        char symbol; /* for pf_calculate() */
        struct {
            unsigned outcomes; /* that make it true */
            bool has_string;   /* so two texts are not compared as numbers */
        };
    };
    struct pf_pattern *pattern;
    struct pf_value result; /* of the latest call */

    /* Of a call in which only one operand varies: what it gave for each text. */
    struct pf_node *subject;
    PF_LIST(struct pf_answer {
        bool is_known;
        struct pf_value value;
    })
    answers;
};

/* Zeroed is empty. */
struct pf_syntax {
    struct pf_node *root;
    PF_LIST(struct pf_node *) nodes;
    struct pf_pool *constants;
};

/* Parses `source` from `start` on. An error is a misuse that gives its column. */
void pf_syntax_parse(struct pf_syntax *syntax, const char *source, size_t start, bool is_condition);
void pf_syntax_release(struct pf_syntax *syntax);
