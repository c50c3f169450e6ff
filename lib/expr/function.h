/* The functions of expressions. Each gives PF_NONE if an argument is missing. */
#pragma once

#include "expr/regex.h"
#include "record/value.h"

enum { PF_ARGUMENT_LIMIT = 3 };

struct pf_function_call {
    const struct pf_function *function;
    struct pf_value arguments[PF_ARGUMENT_LIMIT]; /* PF_NONE past the last */
    const struct pf_regex *regex;
    struct pf_pool *pool;      /* for a text that it returns */
    struct pf_buffer *scratch; /* empty */
};

struct pf_function {
    const char *name;
    /* A letter for each argument: n, a number; t, a text; p, a regular expression. One in capitals
     * may be left out. The arguments have these types by the time of `apply`. */
    const char *parameters;
    struct pf_value (*apply)(const struct pf_function_call *call);
    double (*of_real)(double);
};

/* NULL if there is none. The operators ~ and !~ are here too, and "" joins two texts. */
const struct pf_function *pf_function_named(struct pf_slice name);
