/* What an awk program's text tells about the names in it. awk itself does the parsing: this only
 * tells its words from strings, regular expressions and comments, and looks at their neighbours. */
#pragma once

#include "base/buffer.h"
#include "record/pool.h"

/* How a program uses a name, besides reading it. */
enum {
    PF_AWK_BORROWS = 1, /* as a loop variable, or hands it to what may change it */
    PF_AWK_ASSIGNS = 2,
    PF_AWK_ACCUMULATES = 4, /* += or ++ */
    PF_AWK_OWNS = 8,        /* as an array or a function */
    PF_AWK_IS_GIVEN = 16,   /* by -v, or in BEGIN */
};

#define PF_AWK_TIME SIZE_MAX

struct pf_awk_name {
    const struct pf_text *name; /* a variable, or an element of args: args["key"] */
    unsigned uses;
    bool is_read_in_end, is_set_in_end;
    size_t column; /* for the caller to set: if not 0, the name is rewritten as that $column */
};

/* A piece of the program that may be rewritten. */
struct pf_awk_mention {
    struct pf_slice text;
    size_t name; /* a place in `names`, or PF_AWK_TIME for a time with its unit */
};

/* Zeroed is empty. */
struct pf_awk_text {
    PF_LIST(struct pf_awk_name) names;
    bool needs_line;      /* it uses $0 or a $column, if only by a bare print */
    bool may_change_line; /* so a $column may not keep its value */
    bool needs_all_args;  /* it uses args other than by a constant key */
    /* private */
    const char *program;
    PF_LIST(struct pf_awk_mention) mentions;
    struct pf_pool *pool;
};

/* `program` must outlive `text`. */
void pf_awk_text_scan(struct pf_awk_text *text, const char *program);
/* Returns its place in `names`. */
size_t pf_awk_text_add_name(struct pf_awk_text *text, struct pf_slice name, unsigned uses);
void pf_awk_text_release(struct pf_awk_text *text);

/* Appends the program with its columns put in, any other args.key written as args["key"], and times
 * in microseconds. */
void pf_awk_text_rewrite(const struct pf_awk_text *text, struct pf_buffer *out);

/* Appends a value. awk would read 5ms as 5, so a time with its unit becomes microseconds. */
void pf_append_for_awk(struct pf_buffer *out, struct pf_slice value);
