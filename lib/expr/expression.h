/* An expression over a record's fields, with awk's operators. docs/queries.md is its manual. */
#pragma once

#include "expr/parser.h"

/* Stated in docs/limits.md. To write out every path of a stack takes the square of its depth. */
enum { PF_PATH_AS_TEXT_LIMIT = 10000 };

/* Fails on a path past that limit. */
void pf_require_path_as_text(struct pf_value value);

struct pf_expression {
    /* Set this if the result decides what becomes of a record that pf-nest may yet see. It is then
     * a failure to read a field in which a begin event and its end may differ. */
    bool keeps_pairs;

    /* private */
    struct pf_ast ast;
    struct pf_pool *texts; /* the arguments and results of calls */
    struct pf_buffer scratch;
    size_t cached_count;
    PF_LIST(struct pf_field *) unseen; /* in any record so far */
    bool has_run;
};

/* As pf_ast_parse(). `expression` is zeroed. */
void pf_expression_init(struct pf_expression *expression, const char *source, size_t start,
                        bool is_condition);
void pf_expression_release(struct pf_expression *expression);

/* A text that this returns lasts until the next call, or as long as the record. */
struct pf_value pf_evaluate(struct pf_expression *expression, const struct pf_record *record);
bool pf_holds(struct pf_expression *expression, const struct pf_record *record);

/* Whether there is a field that no record has had yet. Evaluating looks for those. */
static inline bool pf_expression_has_unseen(const struct pf_expression *expression)
{
    return expression->unseen.count;
}

/* Call after the last record. A field that no record had is a misuse; an arg earns a note. */
void pf_expression_require(const struct pf_expression *expression);

/* The pf_late_fact bits that would change its value. */
unsigned pf_expression_relies_on(const struct pf_expression *expression);

/* As pf_field_require(), but an arg that no record had only earns a note. */
void pf_require_unless_arg(const struct pf_field *field);
